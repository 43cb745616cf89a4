/* Planning the new commits, refs and index entries, and stopping if there can be none. */
#include "history/import.h"
#include "session/git/locks.h"
#include "session/git/staging.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static bool sync_would_help(const struct repo_import *import, const struct history_import *importer)
{
	return !import->to_branch || repo_import_shares_branch(import, importer);
}

/* Where the files have the change of a commit that conflicts, they would conflict too. */
static bool has_files_at(const struct repo_import *import, const struct history_import *importer,
			 const struct strings *paths)
{
	list_each (path, paths) {
		AUTO_FREE char *whole = path_join(import->repo->work_tree, *path);

		if (changes_find(importer->changes, whole))
			return true;
	}
	return false;
}

static int stop_stuck(const struct repo_import *import, const struct history_import *importer,
		      const struct replay *replay, struct error *err)
{
	AUTO_FREE char *subject = revision_subject(replay->stuck);
	AUTO(buffer) paths = { 0 };

	add_paths(&paths, import->repo->work_tree, &replay->conflicts);
	stop(err, "commit %.10s (%.72s) conflicts with new commits on '%s'%s",
	     replay->stuck->id.hex, quote(subject), branch_name(import->own.branch), paths.data);
	if (!sync_would_help(import, importer))
		return hint(err, "name a new branch for the work with --branch");
	error_add_hint(err, "'session sync %s' lets the agent resolve it",
		       importer->changeset->session->name);
	if (import->to_branch || has_files_at(import, importer, &replay->conflicts))
		return error_result(err);
	return history_import_offer_files(importer, err);
}

static int find_tip(struct repo_import *import, struct history_import *importer, bool sign,
		    struct error *err)
{
	AUTO(replay) replay = { .merger = &import->merger, .line = &import->branch_commits };
	int r;

	replay.from = import->from;
	replay.onto = import->onto;
	replay.in_place = import->branch_action == BRANCH_FORWARD;
	replay.sign = sign;
	r = repo_import_check_resolution(import, importer, err);
	if (r < 0)
		return r;
	r = replay_run(&replay, &import->own.head, err);
	if (r < 0)
		return r;
	importer->is_stuck = replay.stuck;
	importer->has_conflict = replay.stuck && sync_would_help(import, importer);
	if (replay.stuck)
		return stop_stuck(import, importer, &replay, err);
	r = repo_import_avoid_purged(import, importer, sign, &replay.tip, err);
	if (r < 0)
		return r;
	if (oid_is_null(&replay.tip))
		replay.tip = import->onto;
	/* Whatever shape the agent gave its history, the user's branch only ever gains commits. */
	r = is_ancestor(&import->merger.git, &import->onto, &replay.tip, err);
	if (r < 0)
		return r;
	if (r == 0) {
		stop(err, "the session's commits do not lead on from '%s'",
		     branch_name(import->own.branch));
		return history_import_offer_files(importer, err);
	}
	r = import->commits_edits
		    ? repo_import_commit_edits(import, importer, NULL, importer->landing.message,
					       sign, &replay.tip, err)
		    : repo_import_commit_resolution(import, importer, sign, &replay.tip, err);
	if (r < 0)
		return r;
	import->edits_commit = r > 0 ? replay.tip : (struct oid){ 0 };
	import->tip = replay.tip;
	return 0;
}

/* Whether a path of `a` is one of `b`, or lies below one. */
static bool reaches(const struct deltas *a, const struct deltas *b)
{
	list_each (delta, a) {
		AUTO_FREE char *path = xstrdup(delta->path);

		for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
			*end = '\0';
			if (deltas_find(b, path))
				return true;
		}
	}
	return false;
}

/* Merges what the user has staged with the new commits, so that it stays staged. */
static int merge_staged(struct repo_import *import, const struct deltas *staged, struct error *err)
{
	AUTO(deltas) changes = take(&import->update.entries);
	struct three_trees trees = { .changes = &changes };
	const struct aliases none = { 0 };
	struct merger merger = import->merger;
	AUTO(strings) conflicts = { 0 };
	AUTO(buffer) paths = { 0 };
	int r;

	merger.submodules = &none;
	r = tree_of(merger.odb, &import->onto, &trees.base, err);
	if (r < 0)
		return r;
	r = tree_of(merger.odb, &import->tip, &trees.theirs, err);
	if (r < 0)
		return r;
	r = tree_edit(&merger, &trees.base, staged, &trees.ours, err);
	if (r < 0)
		return r;
	r = trees_merge(&merger, &trees, &import->index_tree, &conflicts, err);
	if (r < 0)
		return r;
	if (!conflicts.len)
		return diff_trees(merger.odb, &trees.ours, &import->index_tree,
				  &import->update.entries, err);
	add_paths(&paths, import->repo->work_tree, &conflicts);
	stop(err, "the session's commits conflict with what you have staged%s", paths.data);
	return hint(err, "commit or unstage that first");
}

static int plan_index(struct repo_import *import, struct error *err)
{
	const struct oid head =
		oid_is_null(&import->onto) ? empty_tree(import->merger.hash) : import->onto;
	struct deltas *entries = &import->update.entries;
	const struct git project = { .dir = import->path };
	AUTO(deltas) staged = { 0 };
	AUTO(index) index = { 0 };
	int r = diff_trees(import->merger.odb, &import->onto, &import->tip, entries, err);

	if (r < 0 || !import->repository)
		return r;
	import->update.checkout = xstrdup(repo_import_target(import));
	if (index_load_host(&index, import->repository->git_dir) == 0 &&
	    index_has_old_sides(&index, entries))
		return 0;
	r = diff_index(&project, head.hex, &staged, err);
	if (r < 0 || !(reaches(&staged, entries) || reaches(entries, &staged)))
		return r;
	list_each (delta, &staged)
		if (delta->unmerged)
			return stop(err, "'%s' has a conflict of git's that you have not resolved",
				    quote(delta->path));
	return merge_staged(import, &staged, err);
}

int repo_import_plan(struct repo_import *import, struct history_import *importer, bool sign,
		     struct error *err)
{
	update_release(&import->update);
	import->index_tree = (struct oid){ 0 };
	import->update = (struct update){
		.work_tree = xstrdup(import->repo->work_tree),
		.hash = import->merger.hash,
		.creates = !import->repository,
		.sparse = import->config.sparse,
	};
	if (!import->repository)
		import->update.checkout = xstrdup(repo_import_target(import));
	if (import->branch_action > BRANCH_REPLAY)
		return 0;
	if (sign || oid_is_null(&import->tip)) {
		int r = find_tip(import, importer, sign, err);

		if (r < 0)
			return r;
	}
	aliases_add_line(&importer->aliases, &import->branch_commits);
	if (oid_equal(&import->tip, &import->onto))
		return 0;
	update_move(&import->update, repo_import_target(import), &import->onto, &import->tip);
	return import->keeps_out ? 0 : plan_index(import, err);
}

int history_import_require_readable(const struct history_import *importer, struct error *err)
{
	if (importer->unfinished) {
		stop(err, "the session is in the middle of %s", importer->unfinished);
		err->code = ERROR_FIX_INSIDE;
		return hint(err, "finish or abort it");
	}
	if (!importer->problem)
		return 0;
	stop(err, "the session's git history cannot be read: %s", importer->problem);
	return history_import_offer_files(importer, err);
}

static bool is_approved(const struct history_import *importer, const struct strings *allowed,
			const char *path)
{
	const struct change *change = changes_find(importer->changes, path);
	AUTO_FREE char *whole = path_join(importer->project->path, path);

	for (size_t i = 0; allowed && i < allowed->len; i++)
		if (path_within(whole, allowed->at[i]))
			return true;
	return change && change->class == CHANGE_HELD && selection_has(importer->selection, change);
}

static int check_held(const struct history *history, const struct strings *allowed,
		      struct error *err)
{
	AUTO(strings) waiting = { 0 };
	AUTO(buffer) paths = { 0 };

	list_each (path, &history->held)
		if (!is_approved(history->importer, allowed, *path))
			strings_add(&waiting, *path);
	if (!waiting.len)
		return 0;
	add_paths(&paths, "", &waiting);
	stop(err, "the session's git commits have %zu held path%s%s", waiting.len,
	     plural(waiting.len), paths.data);
	/* The hint names all held paths, because the next command must approve all of them. */
	offer_to_allow(history->importer, &history->held, err);
	return history_import_offer_files(history->importer, err);
}

/* A new repository needs its work tree, so the project must have or get that directory. */
static int check_new(const struct repo_import *import, const struct history_import *importer,
		     struct error *err)
{
	const struct change *change = changes_find(importer->changes, import->repo->work_tree);
	AUTO(strings) held = { 0 };
	AUTO(buffer) path = { 0 };
	struct stat st;

	if ((change && selection_has(importer->selection, change)) ||
	    (lstat(import->path, &st) == 0 && S_ISDIR(st.st_mode)))
		return 0;
	stop(err, "the session has made a repository in '%s', which %s",
	     quote(import->repo->work_tree), change ? "is held" : "the project has lost");
	strings_add(&held, import->repo->work_tree);
	if (change)
		return offer_to_allow(importer, &held, err);
	add_path_word(&path, importer, import->repo->work_tree);
	return hint(err, "'mkdir -p %s' gives it a place", path.data);
}

static int check_project(const struct repo_import *import, const struct history_import *importer,
			 struct error *err)
{
	AUTO(strings) refs = { 0 };
	const char *unfinished;

	if (!import->repository)
		return check_new(import, importer, err);
	unfinished = unfinished_on_host(import->repository->git_dir);
	/* A new branch is nothing that the user's rebase or merge could be about. */
	if (unfinished && !(import->to_branch && oid_is_null(&import->onto))) {
		stop(err, "'%s' is in the middle of %s", quote(import->path), unfinished);
		return hint(err, "finish or abort it first");
	}
	strings_add(&refs, repo_import_target(import));
	return locks_await(import->repository, &refs, err);
}

static int list_added(struct history *history, struct error *err)
{
	const struct repo_import *import = history_import_top(history->importer);

	deltas_release(&history->added);
	if (!history->had_branch || oid_is_null(&import->tip))
		return 0;
	return diff_trees(import->merger.odb, &import->onto, &import->tip, &history->added, err);
}

int history_check(struct history *history, const struct strings *allowed, struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	if (!importer)
		return 0;
	strings_release(&history->report);
	strings_release(&history->hints);
	describe_left_behind(history);
	if (history_is_empty(history))
		return 0;

	r = history_import_require_readable(importer, err);
	if (r < 0)
		return r;
	r = check_held(history, allowed, err);
	if (r < 0)
		return r;
	list_each (import, &importer->repos) {
		r = check_project(import, importer, err);
		if (r < 0)
			return r;
		r = repo_import_plan(import, importer, false, err);
		history->has_conflict = importer->has_conflict;
		if (r < 0)
			return r;
	}
	return list_added(history, err);
}
