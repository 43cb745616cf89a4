/*
 * Keeping the agent's branches, tags and stashes below refs/sessions/NAME, where they cannot clash
 * with the user's. For example, the tag "v1" of the session "fix" is refs/sessions/fix/tags/v1.
 */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static char *kept_name(const char *session, unsigned int number, const char *name)
{
	return number == 1 ? format(KEPT_REFS "%s/%s", session, name)
			   : format(KEPT_REFS "%s.%u/%s", session, number, name);
}

/* Lists the commits that the names for this ref lead to now, and that `id` does not lead to. */
static int list_lacking(const struct repo_import *import, const char *session, const char *name,
			const struct oid *id, struct oids *lacking, struct error *err)
{
	AUTO_FREE char *start = format(KEPT_REFS "%s", session), *end = format("/%s", name);
	AUTO(buffer) range = { 0 };

	list_each (ref, &import->project)
		if (skip_prefix(ref->name, start) && has_suffix(ref->name, end))
			range_include(&range, &ref->id);
	range_exclude(&range, id);
	return list_commits(&import->merger.git, &range, lacking, err);
}

/*
 * Adds a kept ref to the update, and sets `kept` to its whole name. `kept` stays NULL if the user
 * has purged the commit. If an earlier session has taken the name, the ref goes below NAME.2.
 */
static int keep_ref(struct repo_import *import, const struct history_import *importer,
		    const char *name, const struct oid *commit, char **kept, struct error *err)
{
	const char *session = importer->changeset->session->name;
	bool is_tag = skip_prefix(name, "tags/");
	AUTO(oids) lacking = { 0 };
	struct oid id = *commit;
	int r = repo_import_avoid_purged(import, importer, false, &id, err);

	if (r < 0 || oid_is_null(&id))
		return r;
	r = is_tag ? 0 : list_lacking(import, session, name, &id, &lacking, err);
	if (r < 0)
		return r;
	for (unsigned int number = 1; number <= NAME_ATTEMPTS; number++) {
		AUTO_FREE char *ref = kept_name(session, number, name);
		const struct oid old = refs_find(&import->project, ref);
		/* A branch only gains commits, and a tag never moves. */
		bool can_move = is_tag ? oid_equal(&old, &id) : !oids_have(&lacking, &old);

		if (oid_is_null(&old) ? !refs_clash(&import->project, ref) : can_move) {
			update_move(&import->update, ref, &old, &id);
			*kept = take(&ref);
			return 0;
		}
	}
	stop(err, "there is no free name below '" KEPT_REFS "%s'", session);
	return hint(err, "'git for-each-ref refs/sessions' lists what earlier sessions left");
}

static void suggest_switch(struct history *history, const struct repo_import *import)
{
	repo_import_suggest(import, history, "switch", skip_prefix(import->own.branch, BRANCHES),
			    "takes you there");
}

/* Keeps the branch that the agent ended on below refs/sessions, and says how to get to it. */
static int keep_branch(struct history *history, struct repo_import *import, struct error *err)
{
	const char *name = skip_prefix(repo_import_target(import), "refs/") ?: "HEAD";
	bool moves = import->branch_action <= BRANCH_REPLAY;
	/* Replayed commits are kept as the agent made them, unless that keeps what was purged. */
	const struct oid *commit = moves && import->purged.len ? &import->tip : &import->own.head;
	AUTO_FREE char *kept = NULL;

	if (import->branch_action == BRANCH_STAY || oid_is_null(&import->own.head) ||
	    !import->repository)
		return 0;
	if (!moves || !oid_equal(&import->own.head, &import->from)) {
		int r = keep_ref(import, history->importer, name, commit, &kept, err);

		if (r < 0)
			return r;
	}
	if (!moves && kept)
		repo_import_suggest(import, history, "switch --detach", kept,
				    "takes you to the session's commits");
	else if (moves && import->keeps_out && !oid_is_null(&import->tip))
		suggest_switch(history, import);
	return 0;
}

static int keep_and_report(struct history *history, struct repo_import *import, const char *name,
			   const struct oid *id, struct error *err)
{
	size_t before = import->update.moves.len;
	AUTO_FREE char *kept = NULL;
	int r = keep_ref(import, history->importer, name, id, &kept, err);

	if (r < 0)
		return r;
	if (!kept)
		repo_import_say(import, &history->report,
				"left out '%s', whose commit the project no longer has",
				quote(name));
	else if (import->update.moves.len > before)
		repo_import_say(import, &history->report, "kept %s", quote(kept));
	return 0;
}

/* Keeps the agent's other branches, its tags and its stashes. */
static int keep_others(struct history *history, struct repo_import *import, struct error *err)
{
	int r;

	list_each (ref, &import->own) {
		if (!repo_import_keeps(import, ref) ||
		    streq(ref->name, repo_import_target(import)) ||
		    repo_import_has_worktree_on(import, ref->name))
			continue;
		/* A new repository has no refs of the user's, so the agent's keep their names. */
		if (!import->repository) {
			update_move(&import->update, ref->name, &(struct oid){ 0 }, &ref->id);
			continue;
		}
		r = keep_and_report(history, import, ref->name + strlen("refs/"), &ref->id, err);
		if (r < 0)
			return r;
	}
	oids_sort(&import->own.stashes);
	list_each (stash, &import->own.stashes) {
		AUTO_FREE char *name = format("stash/%.10s", stash->hex);

		if (!repo_import_keeps_stash(import, stash))
			continue;
		r = keep_and_report(history, import, name, stash, err);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Keeps the uncommitted edits as a stash, if they are for a branch that the user is not on. */
static int keep_edits(struct history *history, struct repo_import *import, struct error *err)
{
	struct history_import *importer = history->importer;
	AUTO_FREE char *kept = NULL;
	struct oid stash;
	int r;

	if (import->to_branch || (import->keeps_out && import->commits_edits))
		return 0;
	if (!import->keeps_out) {
		const char *ref = repo_import_kept_ref(import, &import->last_stash);

		if (ref && repo_import_keeps_edits_out(import, importer))
			repo_import_say(
				import, &history->report,
				"left out the uncommitted edits that an earlier commit saved in %s",
				quote(ref));
		return 0;
	}
	r = repo_import_stash(import, importer, &stash, err);
	if (r < 0 || oid_is_null(&stash))
		return r;
	r = keep_ref(import, importer, "uncommitted", &stash, &kept, err);
	if (r < 0 || !kept)
		return r;
	remember_saved_edits(importer, &stash, &import->own.head);

	if (import->branch_action == BRANCH_STAY && !import->nested_out && import->own.branch &&
	    !oid_is_null(&import->onto))
		suggest_switch(history, import);
	repo_import_suggest(import, history,
			    import->staged.len ? "stash apply --index" : "stash apply", kept,
			    "then brings back the uncommitted edits");
	return 0;
}

int plan_kept_refs(struct history *history, struct repo_import *import, struct error *err)
{
	int r = keep_branch(history, import, err);

	if (r < 0)
		return r;
	r = keep_others(history, import, err);
	if (r < 0)
		return r;
	return keep_edits(history, import, err);
}
