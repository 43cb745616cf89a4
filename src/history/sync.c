/* Moving a session's refs into a new git directory, on top of the project's present history. */
#include "history/import.h"
#include "session/git/import.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define RESCUE_BRANCH "before-sync"

static const char set_refs_script[] =
	"cd /scratch\n"
	"git update-ref --no-deref -m 'session sync' --stdin <refs\n"
	"if read -r branch <branch; then git symbolic-ref HEAD \"$branch\"; fi\n"
	"while read -r stash; do\n"
	"git update-ref --create-reflog -m \"$(git show -s --format=%s $stash)\" refs/stash $stash\n"
	"done <stashes\n"
	"if [ -s entries ]; then git update-index -z --index-info <entries; fi";

/* The state of moving one repository into the session's new git directory. */
struct move {
	struct history *history;
	struct repo_import *import;
	const struct repo *repo; /* in the new tree */
	struct refs fresh;	 /* the project's, as they were frozen */
	const char *branch;	 /* where the session is to be; NULL for detached */
	struct oid tip;
	struct strings settled; /* the paths where the agent's commits conflicted */
	/* The script's inputs, and the objects that they need. */
	struct buffer refs, stashes, entries, range;
};

static void move_release(struct move *move)
{
	refs_release(&move->fresh);
	strings_release(&move->settled);
	buffer_release(&move->refs);
	buffer_release(&move->stashes);
	buffer_release(&move->entries);
	buffer_release(&move->range);
}

static void set_ref(struct move *move, const char *name, const struct oid *id)
{
	if (oid_is_null(id))
		return;
	buffer_format(&move->refs, "update %s %s\n", name, id->hex);
	range_include(&move->range, id);
}

static bool is_free(const struct refs *refs, const char *name)
{
	const struct oid id = refs_find(refs, name);

	return oid_is_null(&id) && !refs_clash(refs, name);
}

/* Gives the agent's commits a branch of their own, when they cannot be replayed. */
static void rescue(struct move *move)
{
	const struct repo_import *import = move->import;
	AUTO_FREE char *name = xstrdup(BRANCHES RESCUE_BRANCH);

	for (int number = 2; !is_free(&import->own, name) || !is_free(&move->fresh, name);
	     number++) {
		free(name);
		name = format("%s%s-%d", BRANCHES, RESCUE_BRANCH, number);
	}
	set_ref(move, name, &import->own.head);
	repo_import_say(
		import, &move->history->report,
		"the session had rewritten the project's commits, so its changes are uncommitted now; the branch '%s' has the old commits",
		branch_name(name));
}

static int report_settled(const struct move *move, struct error *err)
{
	const struct repo_import *import = move->import;
	struct strings *report = &move->history->report;
	AUTO(deltas) net = { 0 };
	int r;

	if (!move->settled.len)
		return 0;
	r = diff_trees(import->merger.odb, &move->fresh.head, &move->tip, &net, err);
	if (r < 0)
		return r;
	list_each (path, &move->settled)
		repo_import_say(import, report, "its commits conflict with yours in '%s', and %s",
				quote(*path),
				deltas_find(&net, *path)
					? "were kept all the same; the resolution is to go on top"
					: "no longer change that path");
	list_each (commit, &import->branch_commits) {
		AUTO_FREE char *subject = revision_subject(commit);

		if (commit->emptied)
			repo_import_say(
				import, report,
				"its commit %.10s (%.72s) changes nothing now, and is left out",
				commit->id.hex, quote(subject));
	}
	return 0;
}

/*
 * A conflict does not end the replay, as with `git rebase -X theirs`. The session's files have the
 * markers, so no commit has them, and the agent's resolution is a change on top of its commits.
 */
static int replay_branch(struct move *move, struct error *err)
{
	struct history_import *importer = move->history->importer;
	struct repo_import *import = move->import;
	AUTO(settlement) settlement = { text_merge_for_session };
	AUTO(replay) replay = { .merger = &import->merger, .line = &import->branch_commits };
	int r;

	import->from = replay.from = import->base.head;
	replay.onto = move->fresh.head;
	r = repo_import_set_onto(import, importer, replay.onto, err);
	if (r < 0)
		return r;
	r = import->joins_own_work ? repo_import_mark_twins(import, err) : 0;
	if (r < 0)
		return r;
	replay.in_place = repo_import_is_ahead(import);
	import->merger.settlement = &settlement;
	r = replay_run(&replay, &import->own.head, err);
	import->merger.settlement = NULL;
	if (r < 0)
		return r;
	move->tip = replay.tip;
	aliases_add_line(&importer->aliases, &import->branch_commits);
	move->settled = take(&settlement.paths);
	strings_sort(&move->settled);
	return report_settled(move, err);
}

static int choose_tip(struct move *move, struct error *err)
{
	const struct repo_import *import = move->import;
	bool same_branch = refs_same_branch(&import->own, &import->base);

	move->branch = same_branch ? move->fresh.branch : import->own.branch;
	move->tip = import->own.head;
	if (oid_equal(&move->fresh.head, &import->base.head))
		return 0;
	if (same_branch || oid_is_null(&import->from)) {
		int r = is_ancestor(&import->merger.git, &import->base.head, &import->own.head,
				    err);

		if (r < 0)
			return r;
		if (r > 0)
			return replay_branch(move, err);
	}
	if (same_branch) {
		move->tip = move->fresh.head;
		rescue(move);
	} else {
		repo_import_say(
			import, &move->history->report,
			"'%s' does not lead on from your branch, whose new changes are uncommitted there",
			branch_name(import->own.branch));
	}
	return 0;
}

/*
 * Keeps what the agent staged, except for files that the project has changed: there, the staged
 * version would revert the project's change.
 */
static int list_staged(struct move *move, struct error *err)
{
	const struct repo_import *import = move->import;
	AUTO(deltas) moved = { 0 }, kept = { 0 };
	int r = diff_trees(import->merger.odb, &import->own.head, &move->tip, &moved, err);

	if (r < 0)
		return r;
	list_each (delta, &import->staged) {
		if (deltas_find(&moved, delta->path))
			continue;
		deltas_add(&kept, delta->path, delta->old, delta->new);
		index_info_add(&move->entries, import->merger.hash, delta->path, &delta->new);
	}
	range_include_blobs(&move->range, &kept);
	return 0;
}

/* A worktree's index fits the commit that it is on, so its branch must not move under it. */
static void list_worktrees(struct move *move)
{
	const struct repo_import *import = move->import;

	list_each (worktree, &import->worktrees) {
		range_include(&move->range, &worktree->snapshot.head);
		range_include(&move->range, &worktree->snapshot.index);
	}
	list_each (ref, &import->own)
		if (repo_import_has_worktree_on(import, ref->name) &&
		    !repo_import_keeps(import, ref) && !streq(ref->name, move->branch ?: ""))
			set_ref(move, ref->name, &ref->id);
}

static int list_notes(struct move *move, struct error *err)
{
	const struct repo_import *import = move->import;

	list_each (ref, &import->own) {
		struct oid merged;
		int r;

		if (!repo_import_keeps_notes(import, ref))
			continue;
		r = repo_import_merge_notes(import, move->history->importer, ref, &move->fresh,
					    &merged, err);
		if (r < 0)
			return r;
		set_ref(move, ref->name, &merged);
	}
	return 0;
}

static int list_inputs(struct move *move, struct error *err)
{
	const struct repo_import *import = move->import;
	AUTO(deltas) entries = { 0 };
	AUTO(oids) tips = { 0 };
	int r = diff_trees(import->merger.odb, &move->fresh.head, &move->tip, &entries, err);

	if (r < 0)
		return r;
	list_each (entry, &entries)
		index_info_add(&move->entries, import->merger.hash, entry->path, &entry->new);
	set_ref(move, move->branch ?: "HEAD", &move->tip);
	list_each (ref, &import->own)
		if (repo_import_keeps(import, ref) &&
		    !streq(ref->name, repo_import_target(import)) &&
		    !streq(ref->name, move->branch ?: ""))
			set_ref(move, ref->name, &ref->id);
	list_each_reverse (stash, &import->own.stashes) {
		if (repo_import_keeps_stash(import, stash)) {
			range_include(&move->stashes, stash);
			range_include(&move->range, stash);
		}
	}
	list_worktrees(move);
	r = list_staged(move, err);
	if (r < 0)
		return r;
	r = list_notes(move, err);
	if (r < 0)
		return r;
	refs_tips(&move->fresh, &tips);
	r = keep_present(&import->merger.git, &tips, err);
	if (r < 0)
		return r;
	range_exclude_all(&move->range, &tips);
	return 0;
}

static int write_inputs(const struct move *move, struct error *err)
{
	const char *scratch = move->import->scratch;
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, scratch);
	AUTO(buffer) branch = { 0 };
	const struct {
		const char *path;
		const struct buffer *text;
	} files[] = {
		{ "sync/branch", &branch },
		{ "sync/refs", &move->refs },
		{ "sync/stashes", &move->stashes },
		{ "sync/entries", &move->entries },
	};

	if (dir < 0)
		return fail(err, -dir, "cannot write to '%s'", quote(scratch));
	if (move->branch)
		buffer_format(&branch, "%s\n", move->branch);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		int r = layer_put(dir, files[i].path, files[i].text->data, files[i].text->len);

		if (r < 0)
			return fail(err, -r, "cannot write to '%s'", quote(scratch));
	}
	return 0;
}

static int import_objects(const struct move *move, const struct tree *tree, struct error *err)
{
	const struct history_import *importer = move->history->importer;
	const struct repo_import *import = move->import;
	const struct view *own = &layout_sides(&importer->scan.layout, import->repo)->own;
	int upper = tree_open_upper(importer->project, tree, err);
	AUTO_FD int dir = -1;
	int r;

	if (upper < 0)
		return upper;
	dir = layer_open_dir(upper, own, move->repo->common_dir);
	if (dir < 0)
		return fail(err, -dir, "cannot write to the session's git directory");
	r = import_range(&import->merger.git, &move->range, import->scratch, dir, err);
	if (r < 0)
		return r;
	return repo_import_copy_lfs(import, importer, dir, err);
}

static int move_repo(struct move *move, struct session *session, struct error *err)
{
	const struct tree *tree = session_tree(session, repo_tree_name(move->repo));
	const struct source source = source_of_base(session, move->repo);
	AUTO_FREE char *inputs = path_join(path_name(move->import->scratch), "sync");
	int r = source_refs(&source, &move->fresh, NULL, err);

	if (r < 0)
		return r;
	r = choose_tip(move, err);
	if (r < 0)
		return r;
	repo_import_note_settled(move->import, &move->settled, &move->fresh.head, session);
	r = list_inputs(move, err);
	if (r < 0)
		return r;
	r = repo_import_list_conflicts(
		move->import, session,
		(struct oid[]){ move->import->base.head, move->fresh.head, move->tip },
		&move->entries, &move->range, err);
	if (r < 0)
		return r;
	r = write_inputs(move, err);
	if (r < 0)
		return r;
	r = import_objects(move, tree, err);
	if (r < 0)
		return r;
	return run_in_git_tree(session, move->repo, move->history->importer->scratch, inputs,
			       set_refs_script, err);
}

static int move_repos(struct history *history, struct session *session, const struct layout *fresh,
		      struct error *err)
{
	list_each (import, &history->importer->repos) {
		AUTO(move) move = { .history = history, .import = import };
		int r = 0;

		move.repo = repos_find(&fresh->repos, import->repo->work_tree);
		if (move.repo)
			r = move_repo(&move, session, err);
		else if (!import->repo->is_new)
			r = stop(err,
				 "'%s' is no longer a repository, and the session has work in it",
				 quote(import->path));
		if (r < 0)
			return r;
	}
	return 0;
}

/* Lists the paths of a tree that only the session has, and that are in no list of changes. */
static void list_carried(const struct git_scan *scan, const struct layout *fresh,
			 enum tree_kind tree, struct strings *paths)
{
	const struct layout *old = &scan->layout;

	list_each (repo, &old->repos) {
		if (repos_find(&fresh->repos, repo->work_tree) || !repo->is_new)
			continue;
		if (repo->tree == tree)
			strings_add(paths, repo->git_dir);
		if (tree == TREE_PROJECT)
			strings_adopt(paths, path_join(repo->work_tree, ".git"));
	}
	list_each (worktree, &old->worktrees) {
		if (worktree->repo->tree == tree)
			strings_add(paths, worktree->git_dir);
		if (worktree_dir(worktree) && worktree->tree.kind == tree)
			strings_add(paths, worktree_dir(worktree));
	}
	if (tree == TREE_PROJECT)
		strings_extend(paths, &old->strays);
	strings_extend(paths, &scan->trees[tree].loose);
}

/* Copies these paths from the session as it was before the sync. */
static int carry(struct project *project, const struct view *old, const struct strings *paths,
		 struct tree *tree, struct error *err)
{
	const struct sides whole = { .own = *old };
	AUTO(changes) files = { 0 };
	int r;

	if (!tree || !paths->len)
		return 0;
	r = changes_within(&whole, paths, &files, err);
	if (r < 0)
		return r;
	return changes_push_layer(&files, NULL, KEEP_TIMES, project, &tree->own, err);
}

static int carry_all(const struct git_scan *scan, const struct layout *fresh,
		     struct session *session, struct error *err)
{
	const struct layout *old = &scan->layout;
	AUTO(strings) in_project = { 0 }, in_git = { 0 };
	int r;

	list_carried(scan, fresh, TREE_PROJECT, &in_project);
	r = carry(session->project, &old->files.own, &in_project, session_tree(session, "project"),
		  err);
	if (r < 0)
		return r;
	list_carried(scan, fresh, TREE_GIT, &in_git);
	return carry(session->project, &old->git.own, &in_git, session_tree(session, "git"), err);
}

/* Remembers the purged commits. The new base lacks them, so they would pass for the agent's. */
static void note_purged(const struct history_import *importer, struct session *session)
{
	AUTO(strings) ids = { 0 };

	list_each (import, &importer->repos)
		repo_import_list_purged(import, &ids);
	strings_sort(&ids);
	session_set_note(session, NOTE_GIT_PURGED, &ids);
}

int history_sync(struct history *history, struct session *session, const struct frozen *frozen,
		 struct error *err)
{
	const struct history_import *importer = history->importer;
	const char *checkpoint = session->checkpoints.at[session->checkpoints.len - 1].label;
	AUTO(layout) fresh = { 0 };
	int r = history_import_require_readable(importer, err);

	if (r < 0)
		return r;
	r = frozen_set_git_tree(frozen, session, err);
	if (r < 0)
		return r;
	r = layout_read(&fresh, session, err);
	if (r < 0)
		return r;
	r = move_repos(history, session, &fresh, err);
	if (r < 0)
		return r;
	r = carry_all(&importer->scan, &fresh, session, err);
	if (r < 0)
		return r;
	note_purged(importer, session);
	list_each (dir, &importer->ignored)
		if (repos_find(&fresh.repos, *dir))
			strings_adopt(
				&history->report,
				format("the ignored repository '%s' has the project's commits "
				       "again; the checkpoint %s has the session's",
				       quote(*dir), checkpoint));
	if (importer->scan.reconfigured)
		strings_add(&history->report,
			    "git's config and hooks in the session are the project's again");
	return 0;
}
