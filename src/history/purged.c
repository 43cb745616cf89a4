/*
 * Keeping out the commits that the user has removed from history since the session began.
 *
 * They may have held a secret. Any commit that descends from one would bring it back, and has its
 * files too, so the agent's commits are replayed on what the project has now.
 */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

int repo_import_find_purged(struct repo_import *import, struct error *err)
{
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };

	refs_tips(&import->project, &tips);
	range_include_all(&range, &import->former);
	range_exclude_all(&range, &tips);
	return list_commits(&import->merger.git, &range, &import->purged, err);
}

/*
 * The commit to build on in place of a purged one: the present tip of the branch that ended in the
 * purged commit, or else of the branch that the session began on.
 */
static struct oid replacement(const struct repo_import *import, const struct oid *purged)
{
	struct oid found = { 0 };

	if (import->base.branch)
		found = refs_find(&import->project, import->base.branch);
	list_each (ref, &import->base) {
		const struct oid now = refs_find(&import->project, ref->name);

		if (oid_equal(&ref->id, purged) && !oid_equal(purged, &import->base.head) &&
		    skip_prefix(ref->name, BRANCHES) && !oid_is_null(&now))
			return now;
	}
	return oid_is_null(&found) ? import->project.head : found;
}

static const struct oid *first_purged_parent(const struct repo_import *import,
					     const struct revisions *revisions)
{
	list_each (revision, revisions)
		list_each (parent, &revision->parents)
			if (oids_have(&import->purged, parent))
				return parent;
	return NULL;
}

static int stop_stuck(const struct history_import *importer, const struct replay *replay,
		      struct error *err)
{
	AUTO_FREE char *subject = revision_subject(replay->stuck);

	stop(err,
	     "commit %.10s (%.72s) builds on %.10s, which the project no longer has, and conflicts "
	     "without it in '%s'",
	     replay->stuck->id.hex, quote(subject), replay->from.hex,
	     quote(replay->conflicts.at[0]));
	error_add_hint(err, "after 'session sync %s' the agent can rebase it",
		       importer->changeset->session->name);
	return history_import_offer_files(importer, err);
}

/* Moves the commits off one purged parent. Returns 1 if there was one. */
static int replay_once(const struct repo_import *import, const struct history_import *importer,
		       bool sign, struct oid *tip, struct error *err)
{
	AUTO(revisions) commits = { 0 };
	AUTO(replay) replay = { .merger = &import->merger, .line = &commits, .sign = sign };
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };
	const struct oid *parent;
	int r;

	refs_tips(&import->project, &tips);
	range_include(&range, tip);
	range_exclude_all(&range, &import->former);
	range_exclude_all(&range, &tips);
	r = revisions_read(&commits, &import->merger.git, &range, err);
	if (r < 0)
		return r;
	parent = first_purged_parent(import, &commits);
	if (!parent)
		return 0;
	replay.from = *parent;
	replay.onto = replacement(import, parent);
	r = replay_run(&replay, tip, err);
	if (r < 0)
		return r;
	if (replay.stuck)
		return stop_stuck(importer, &replay, err);
	*tip = replay.tip;
	return 1;
}

int repo_import_avoid_purged(const struct repo_import *import,
			     const struct history_import *importer, bool sign, struct oid *tip,
			     struct error *err)
{
	AUTO_FREE char *name = format("%s^{}", tip->hex);
	struct oid peeled, moved;
	int r;

	if (!import->purged.len || oid_is_null(tip))
		return 0;
	r = git_id(&import->merger.git, GIT_IO(), &peeled, err, "rev-parse", "--verify", name);
	if (r < 0)
		return r;
	if (oids_have(&import->purged, &peeled)) {
		*tip = (struct oid){ 0 };
		return 0;
	}
	moved = peeled;
	do
		r = replay_once(import, importer, sign, &moved, err);
	while (r > 0);
	if (!oid_equal(&moved, &peeled))
		*tip = moved;
	return r;
}

void describe_purged(const struct repo_import *import, struct strings *lines)
{
	const struct oid *parent = first_purged_parent(import, &import->branch_commits)
					   ?: first_purged_parent(import, &import->other_commits);

	if (parent)
		repo_import_say(
			import, lines,
			"the project no longer has commit %.10s, so what builds on it is replayed "
			"without it",
			parent->hex);
}

static void list_purged_parents(const struct repo_import *import, const struct revisions *revisions,
				struct strings *ids)
{
	list_each (revision, revisions)
		list_each (parent, &revision->parents)
			if (oids_have(&import->purged, parent))
				strings_add(ids, parent->hex);
}

void repo_import_list_purged(const struct repo_import *import, struct strings *ids)
{
	AUTO(oids) tips = { 0 };

	list_purged_parents(import, &import->branch_commits, ids);
	list_purged_parents(import, &import->other_commits, ids);
	list_each (worktree, &import->worktrees)
		*list_push(&tips) = worktree->snapshot.head;
	list_each (id, &import->former)
		*list_push(&tips) = *id;
	refs_tips(&import->own, &tips);
	list_each (id, &tips)
		if (oids_have(&import->purged, id))
			strings_add(ids, id->hex);
}
