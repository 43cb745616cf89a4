/*
 * Keeping out the commits that the user has removed from history since the session began.
 *
 * They may have held a secret. Any commit that descends from one would bring it back, and has its
 * files too, so the agent's commits are replayed on what the project has now.
 */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

int homecoming_find_purged(struct homecoming *home, struct error *err)
{
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };

	refs_tips(&home->project, &tips);
	list_each (id, &home->former)
		if (!oids_have(&tips, id))
			range_include(&range, id);
	if (!range.len)
		return 0;
	range_exclude_all(&range, &tips);
	return list_commits(&home->merger.git, &range, &home->purged, err);
}

/* Where the project has the branch that ended in this commit; else the one of the base's HEAD. */
static struct oid replacement(const struct homecoming *home, const struct oid *purged)
{
	struct oid found = { 0 };

	if (home->base.branch)
		found = refs_find(&home->project, home->base.branch);
	list_each (ref, &home->base) {
		const struct oid now = refs_find(&home->project, ref->name);

		if (oid_equal(&ref->id, purged) && !oid_equal(purged, &home->base.head) &&
		    skip_prefix(ref->name, BRANCHES) && !oid_is_null(&now))
			return now;
	}
	return oid_is_null(&found) ? home->project.head : found;
}

static const struct oid *first_purged_parent(const struct homecoming *home,
					     const struct revisions *revisions)
{
	list_each (revision, revisions)
		list_each (parent, &revision->parents)
			if (oids_have(&home->purged, parent))
				return parent;
	return NULL;
}

static int stop_stuck(const struct landing *landing, const struct replay *replay, struct error *err)
{
	AUTO_FREE char *subject = revision_subject(replay->stuck);

	stop(err,
	     "commit %.10s (%.72s) builds on %.10s, which the project no longer has, and conflicts "
	     "without it in '%s'",
	     replay->stuck->id.hex, quote(subject), replay->from.hex,
	     quote(replay->conflicts.at[0]));
	error_add_hint(err, "after 'session sync %s' the agent can rebase it",
		       landing->changeset->session->name);
	return landing_offer_files(landing, err);
}

/* Moves the commits off one purged parent. Returns 1 if there was one. */
static int replay_once(const struct homecoming *home, const struct landing *landing, bool sign,
		       struct oid *tip, struct error *err)
{
	AUTO(revisions) commits = { 0 };
	AUTO(replay) replay = { .merger = &home->merger, .line = &commits, .sign = sign };
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };
	const struct oid *parent;
	int r;

	refs_tips(&home->project, &tips);
	range_include(&range, tip);
	range_exclude_all(&range, &home->former);
	range_exclude_all(&range, &tips);
	r = revisions_read(&commits, &home->merger.git, &range, err);
	parent = r < 0 ? NULL : first_purged_parent(home, &commits);
	if (!parent)
		return r;
	replay.from = *parent;
	replay.onto = replacement(home, parent);
	r = replay_run(&replay, tip, err);
	if (r < 0)
		return r;
	if (replay.stuck)
		return stop_stuck(landing, &replay, err);
	*tip = replay.tip;
	return 1;
}

int homecoming_avoid_purged(const struct homecoming *home, const struct landing *landing, bool sign,
			    struct oid *tip, struct error *err)
{
	AUTO_FREE char *name = format("%s^{}", tip->hex);
	struct oid peeled, moved;
	int r;

	if (!home->purged.len || oid_is_null(tip))
		return 0;
	r = git_id(&home->merger.git, GIT_IO(), &peeled, err, "rev-parse", "--verify", name);
	if (r < 0)
		return r;
	if (oids_have(&home->purged, &peeled)) {
		*tip = (struct oid){ 0 };
		return 0;
	}
	moved = peeled;
	do
		r = replay_once(home, landing, sign, &moved, err);
	while (r > 0);
	if (!oid_equal(&moved, &peeled))
		*tip = moved;
	return r;
}

void describe_purged(const struct homecoming *home, struct strings *lines)
{
	const struct oid *parent =
		first_purged_parent(home, &home->line) ?: first_purged_parent(home, &home->aside);

	if (parent)
		homecoming_say(
			home, lines,
			"the project no longer has commit %.10s, so what builds on it is replayed "
			"without it",
			parent->hex);
}

static void list_purged_parents(const struct homecoming *home, const struct revisions *revisions,
				struct strings *ids)
{
	list_each (revision, revisions)
		list_each (parent, &revision->parents)
			if (oids_have(&home->purged, parent))
				strings_add(ids, parent->hex);
}

void homecoming_list_purged(const struct homecoming *home, struct strings *ids)
{
	AUTO(oids) tips = { 0 };

	list_purged_parents(home, &home->line, ids);
	list_purged_parents(home, &home->aside, ids);
	list_each (import, &home->worktrees)
		*list_push(&tips) = import->snapshot.head;
	list_each (id, &home->former)
		*list_push(&tips) = *id;
	refs_tips(&home->own, &tips);
	list_each (id, &tips)
		if (oids_have(&home->purged, id))
			strings_add(ids, id->hex);
}
