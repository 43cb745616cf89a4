/* Writing git's part of a commit's journal, and importing the objects that it needs. */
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

/* Names the repositories in the journal, so that recovery knows where to look for locks. */
static int declare(struct history_import *importer, int journal, struct error *err)
{
	list_each (import, &importer->repos) {
		update_release(&import->update);
		import->update.work_tree = xstrdup(import->repo->work_tree);
	}
	return save(importer, journal, err);
}

/*
 * The user may have committed since the history was read. Locking the index prevents further
 * commits, so the refs are read again after that.
 */
static int lock_and_reread(struct repo_import *import, const struct history_import *importer,
			   struct error *err)
{
	const struct git git = { .dir = import->path };
	bool kept_out = import->keeps_out;
	AUTO(refs) before = take(&import->project);
	struct oid onto;
	int r = index_lock(import->repository, importer->project->path, err);

	if (r < 0)
		return r;
	r = refs_read(&import->project, &git, err);
	if (r < 0)
		return r;
	onto = refs_find(&import->project, repo_import_target(import));
	if (refs_same_branch(&before, &import->project) && oid_equal(&onto, &import->onto))
		return 0;
	/* The new tip may have been tested, so it is not made again behind the caller's back. */
	if (import->to_branch && !oid_equal(&onto, &import->onto))
		return refuse(err, ESTALE, "the branch has just moved");
	r = repo_import_choose_action(import, importer, err);
	if (r < 0)
		return r;
	if (import->keeps_out != kept_out)
		return refuse(err, ESTALE, "the project has just changed to another branch");
	return 0;
}

int repo_import_copy_lfs(const struct repo_import *import, const struct history_import *importer,
			 int common_dir, struct error *err)
{
	AUTO(changes) objects = { 0 };
	int r = git_scan_below(&importer->scan, import->repo, "lfs/objects", &objects, err);

	if (r < 0)
		return r;
	list_each (object, &objects) {
		r = import_lfs_object(&object->new, common_dir, err);
		if (r < 0)
			return r;
	}
	return 0;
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
	if (r < 0)
		return r;
	return take_fd(&dir);
}

static int import_objects(const struct repo_import *import, const struct history_import *importer,
			  int journal, struct error *err)
{
	AUTO_FD int dir = open_destination(import, journal);
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot add objects to '%s'", quote(import->path));
	list_each (move, &import->update.moves)
		range_include(&range, &move->new);
	/* A file that was merged with what the user has staged is in no commit. */
	range_include(&range, &import->index_tree);
	range_include_blobs(&range, &import->staging);
	refs_tips(&import->project, &tips);
	range_exclude_all(&range, &tips);
	r = repo_import_copy_lfs(import, importer, dir, err);
	if (r < 0)
		return r;
	return import_range(&import->merger.git, &range, import->scratch, dir, err);
}

int history_import_tip(const struct history *history, struct oid *tip, struct error *err)
{
	const struct repo_import *import = history_import_top(history->importer);
	AUTO_FD int dir = open_destination(import, -1);
	AUTO(buffer) range = { 0 };
	AUTO(oids) tips = { 0 };
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot add objects to '%s'", quote(import->path));
	*tip = import->branch_action == BRANCH_STAY ? import->onto : import->tip;
	if (oid_is_null(tip))
		*tip = import->own.head;
	range_include(&range, tip);
	refs_tips(&import->project, &tips);
	range_exclude_all(&range, &tips);
	r = repo_import_copy_lfs(import, history->importer, dir, err);
	if (r < 0)
		return r;
	return import_range(&import->merger.git, &range, import->scratch, dir, err);
}

static int stage_one(struct history *history, struct repo_import *import, int journal,
		     struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	if (import->repository) {
		r = lock_and_reread(import, importer, err);
		if (r < 0)
			return r;
	}
	/* Signing may have given its submodules' commits other ids than history_check() saw. */
	if (import != importer->repos.at)
		import->tip = (struct oid){ 0 };
	r = repo_import_plan(import, importer, import->config.signs, err);
	if (r < 0)
		return r;
	repo_import_describe(import, &history->report);
	describe_absorbed(import, importer, &history->report);
	describe_purged(import, &history->report);
	plan_staged(history, import);
	r = plan_kept_refs(history, import, err);
	if (r < 0)
		return r;
	r = plan_worktrees(history, import, err);
	if (r < 0)
		return r;
	r = plan_notes(history, import, err);
	if (r < 0)
		return r;
	return import_objects(import, importer, journal, err);
}

int history_stage(struct history *history, int journal, struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	if (history_is_empty(history))
		return 0;
	aliases_release(&importer->aliases);
	r = history_import_require_readable(importer, err);
	if (r < 0)
		return r;
	r = declare(importer, journal, err);
	if (r < 0)
		return r;
	list_each (import, &importer->repos) {
		r = stage_one(history, import, journal, err);
		if (r < 0)
			return r;
	}
	r = aliases_remember(importer->project, &importer->aliases, err);
	if (r < 0)
		return r;
	return save(importer, journal, err);
}
