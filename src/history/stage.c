/* Git's part of a commit's journal, and of an undo's. */
#include "history/import.h"
#include "session/git/create.h"
#include "session/git/import.h"
#include "session/git/locks.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static int save(const struct history_import *importer, int journal, struct error *err)
{
	struct updates borrowed = { 0 };
	int r;

	list_each (import, &importer->repos)
		*list_push(&borrowed) = import->update;
	r = updates_save(&borrowed, journal, err);
	free(borrowed.at);
	return r;
}

/* Recovery must know where to look for a lock before there is one. */
static int declare(struct history_import *importer, int journal, struct error *err)
{
	list_each (import, &importer->repos) {
		update_release(&import->update);
		import->update.work_tree = xstrdup(import->repo->work_tree);
	}
	return save(importer, journal, err);
}

/* The user may have committed since the history was read, and cannot once the index is locked. */
static int lock_and_look_again(struct repo_import *import, const struct history_import *importer,
			       struct error *err)
{
	const struct git git = { .dir = import->path };
	bool kept_out = import->keeps_out;
	AUTO(refs) before = take(&import->project);
	struct oid onto;
	int r = index_lock(import->repository, importer->project->path, err);

	if (r >= 0)
		r = refs_read(&import->project, &git, err);
	onto = refs_find(&import->project, repo_import_target(import));
	if (r < 0 ||
	    (refs_same_branch(&before, &import->project) && oid_equal(&onto, &import->onto)))
		return r;
	r = repo_import_choose_action(import, importer, err);
	if (r >= 0 && import->keeps_out != kept_out)
		return refuse(err, ESTALE, "the project has just changed to another branch");
	return r;
}

void repo_import_suggest(const struct repo_import *import, struct history *history,
			 const char *command, const char *ref, const char *purpose)
{
	struct buffer line = { 0 };

	buffer_add_text(&line, "'");
	add_git_command(&line, *import->repo->work_tree ? import->path : NULL, command, ref);
	buffer_format(&line, "' %s", purpose);
	strings_adopt(&history->hints, line.data);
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
		int r = repo_import_keep(import, history->importer, name, commit, &kept, err);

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

static int keep_one(struct history *history, struct repo_import *import, const char *name,
		    const struct oid *id, struct error *err)
{
	size_t before = import->update.moves.len;
	AUTO_FREE char *kept = NULL;
	int r = repo_import_keep(import, history->importer, name, id, &kept, err);

	if (import->update.moves.len > before)
		repo_import_say(import, &history->report, "kept %s", quote(kept));
	if (r >= 0 && !kept)
		repo_import_say(import, &history->report,
				"left out '%s', whose commit the project no longer has",
				quote(name));
	return r;
}

static int keep_others(struct history *history, struct repo_import *import, struct error *err)
{
	int r = 0;

	list_each (ref, &import->own) {
		if (r < 0 || !repo_import_keeps(import, ref) ||
		    streq(ref->name, repo_import_target(import)) ||
		    repo_import_has_worktree_on(import, ref->name))
			continue;
		/* In a new repository there is no ref of the user's to stay clear of. */
		if (import->repository)
			r = keep_one(history, import, ref->name + strlen("refs/"), &ref->id, err);
		else
			update_move(&import->update, ref->name, &(struct oid){ 0 }, &ref->id);
	}
	oids_sort(&import->own.stashes);
	list_each (stash, &import->own.stashes) {
		AUTO_FREE char *name = format("stash/%.10s", stash->hex);

		if (r >= 0 && repo_import_keeps_stash(import, stash))
			r = keep_one(history, import, name, stash, err);
	}
	return r;
}

static int keep_edits(struct history *history, struct repo_import *import, struct error *err)
{
	struct history_import *importer = history->importer;
	AUTO_FREE char *kept = NULL;
	struct oid stash;
	int r;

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
	r = repo_import_keep(import, importer, "uncommitted", &stash, &kept, err);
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

int repo_import_import_lfs(const struct repo_import *import, const struct history_import *importer,
			   int common_dir, struct error *err)
{
	AUTO(changes) objects = { 0 };
	int r = git_scan_below(&importer->scan, import->repo, "lfs/objects", &objects, err);

	for (size_t i = 0; r >= 0 && i < objects.len; i++)
		r = import_lfs_object(&objects.at[i].new, common_dir, err);
	return r;
}

/* Opens the directory that gets the objects: the repository's, or the template of a new one. */
static int open_destination(const struct repo_import *import, int journal)
{
	AUTO_FD int dir = -1;
	int r;

	if (import->repository)
		return or_errno(
			open(import->repository->common_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	dir = template_open(journal, &import->update);
	if (dir < 0 || !import->shallow.len)
		return take_fd(&dir);
	r = layer_put(dir, "shallow", import->shallow.data, import->shallow.len);
	return r < 0 ? r : take_fd(&dir);
}

static int import_objects(const struct repo_import *import, const struct history_import *importer,
			  int journal, struct error *err)
{
	AUTO_FD int dir = open_destination(import, journal);
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };

	if (dir < 0)
		return fail(err, -dir, "cannot add objects to '%s'", quote(import->path));
	list_each (move, &import->update.moves)
		range_include(&range, &move->new);
	/* A file that was merged with what the user has staged is in no commit. */
	range_include(&range, &import->index_tree);
	range_include_blobs(&range, &import->staging);
	refs_tips(&import->project, &tips);
	range_exclude_all(&range, &tips);
	return repo_import_import_lfs(import, importer, dir, err)
		       ?: import_range(&import->merger.git, &range, import->scratch, dir, err);
}

static int stage_one(struct history *history, struct repo_import *import, int journal,
		     struct error *err)
{
	struct history_import *importer = history->importer;
	int r = import->repository ? lock_and_look_again(import, importer, err) : 0;

	if (r < 0)
		return r;
	/* Its submodules' commits may have got other ids than history_check() gave them. */
	if (import != importer->repos.at)
		import->tip = (struct oid){ 0 };
	r = repo_import_plan(import, importer, import->config.signs, err);
	if (r < 0)
		return r;
	repo_import_describe(import, &history->report);
	describe_purged(import, &history->report);
	plan_staged(history, import);
	r = keep_branch(history, import, err);
	if (r >= 0)
		r = keep_others(history, import, err);
	if (r >= 0)
		r = keep_edits(history, import, err);
	if (r >= 0)
		r = plan_worktrees(history, import, err);
	if (r >= 0)
		r = plan_notes(history, import, err);
	return r < 0 ? r : import_objects(import, importer, journal, err);
}

int history_stage(struct history *history, int journal, struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	if (history_is_empty(history))
		return 0;
	aliases_release(&importer->aliases);
	r = history_import_require_readable(importer, err) ?: declare(importer, journal, err);
	for (size_t i = 0; r >= 0 && i < importer->repos.len; i++)
		r = stage_one(history, &importer->repos.at[i], journal, err);
	return r < 0 ? r : aliases_remember(importer->project, &importer->aliases, err) ?:
			   save(importer, journal, err);
}

/* `move` is reversed already. */
static int offer_revert(const struct update *update, const struct git *git,
			const struct ref_move *move, struct error *err)
{
	AUTO_FREE char *range = format("%.12s..%.12s", move->new.hex, move->old.hex);
	AUTO(buffer) command = { 0 };

	if (oid_is_null(&move->new) || !update->checkout || !streq(update->checkout, move->name))
		return hint(err, "undo takes it back only from commit %.12s", move->old.hex);
	add_git_command(&command, *update->work_tree ? git->dir : NULL, "revert", range);
	return hint(err, "'%s' takes the commits back, and keeps those that came after",
		    command.data);
}

/* A kept ref that the user has changed since is left alone. A branch cannot be. */
static int check_undone(const struct update *update, const struct git *git, const struct refs *refs,
			struct ref_move *move, struct error *err)
{
	const struct oid now = refs_find(refs, move->name);
	int r;

	if (skip_prefix(move->name, "refs/sessions/") || oid_equal(&now, &move->new)) {
		if (!oid_equal(&now, &move->old))
			move->old = move->new;
		return 0;
	}
	if (!oid_equal(&now, &move->old)) {
		stop(err, "'%s' has moved since", branch_name(move->name));
		return offer_revert(update, git, move, err);
	}
	r = update->checkout ? 0 : branch_is_checked_out(git, move->name, err);
	if (r <= 0)
		return r;
	stop(err, "'%s' has been checked out since", branch_name(move->name));
	return hint(err, "switch to another branch first");
}

static int reverse(struct update *update, const struct project *project, struct error *err)
{
	AUTO_REPOSITORY *repository = update_repository(update, project->path);
	const struct git git = { .dir = repository ? repository->work_tree : NULL };
	AUTO(refs) refs = { 0 };
	int r;

	if (!repository)
		return stop(err, "'%s/%s' is no longer a git repository", quote(project->path),
			    quote(update->work_tree));
	r = index_lock(repository, project->path, err) ?: refs_read(&refs, &git, err);
	if (r >= 0 && update->checkout && !streq(update->checkout, refs.branch ?: "HEAD")) {
		stop(err, "you have left '%s' since", branch_name(update->checkout));
		return hint(err, "switch back to it first");
	}
	update_reverse(update);
	for (size_t i = 0; r >= 0 && i < update->moves.len; i++)
		r = check_undone(update, &git, &refs, &update->moves.at[i], err);
	return r;
}

int history_stage_undo(const struct project *project, int done, int journal, struct error *err)
{
	AUTO(updates) updates = { 0 }, declared = { 0 };
	int r = updates_load(&updates, done, err);

	if (r < 0 || !updates.len)
		return r;
	list_each (update, &updates)
		list_push(&declared)->work_tree = xstrdup(update->work_tree);
	r = updates_save(&declared, journal, err);
	if (r >= 0)
		r = repositories_stage_undo(done, journal, err);
	for (size_t i = 0; r >= 0 && i < updates.len; i++)
		r = reverse(&updates.at[i], project, err);
	return r < 0 ? r : updates_save(&updates, journal, err);
}
