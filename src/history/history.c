/* Finding the repositories that have work, and reading each of them. */
#include "history/import.h"
#include "session/config/policy.h"
#include "session/git/branch.h"
#include "session/git/queries.h"
#include "session/merge/classify.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void remove_layer(struct history_import *importer, struct id layer)
{
	if (!*layer.text)
		return;
	/* Maintenance follows a commit, and nobody waits for that. */
	if (importer->is_commit)
		project_dispose(importer->project, importer->project->layers, layer.text);
	else
		tree_remove(importer->project->layers, layer.text);
}

static void forget_repos(struct history_import *importer)
{
	list_each (import, &importer->repos)
		repo_import_release(import);
	free(take(&importer->repos).at);
}

static void history_import_free(struct history_import *importer)
{
	if (!importer)
		return;
	forget_repos(importer);
	remove_layer(importer, importer->scratch);
	for (size_t i = 0; i < SCANNED_TREES; i++) {
		remove_layer(importer, importer->ref_layers[i]);
		stack_release(&importer->ref_stacks[i]);
	}
	git_scan_release(&importer->scan);
	strings_release(&importer->ignored);
	strings_release(&importer->saved_edits);
	policy_free(importer->policy);
	git_queries_free(importer->queries);
	aliases_release(&importer->aliases);
	free(importer->problem);
	free(importer);
}

void history_release(struct history *history)
{
	list_each (commit, &history->commits) {
		free(commit->author);
		free(commit->subject);
		free(commit->repository);
	}
	free(history->commits.at);
	list_each (worktree, &history->worktrees) {
		free(worktree->path);
		free(worktree->branch);
		deltas_release(&worktree->changes);
	}
	free(history->worktrees.at);
	strings_release(&history->notices);
	strings_release(&history->held);
	strings_release(&history->report);
	strings_release(&history->hints);
	free(history->branch);
	strings_release(&history->released);
	deltas_release(&history->added);
	history_import_free(history->importer);
	*history = (struct history){ 0 };
}

/*
 * Copies the session's refs and indexes into a layer. Git reads that copy, which a running agent
 * cannot change, and which has none of the agent's config.
 */
static int copy_refs(struct history_import *importer, const struct repo *repo, struct error *err)
{
	const struct tree_scan *tree = &importer->scan.trees[repo->tree];
	const struct view *own = &layout_sides(&importer->scan.layout, repo)->own;
	struct id *id = &importer->ref_layers[repo->tree];
	int layer;

	if (*id->text)
		return 0;
	layer = layer_create_over(importer->project, &tree->base, id, err);
	if (layer < 0)
		return layer;
	importer->ref_stacks[repo->tree] = stack_copy(&tree->base);
	stack_push(&importer->ref_stacks[repo->tree], *id);
	return changes_write_layer(&tree->state, NULL, KEEP_TIMES, own, layer, err);
}

/* Refuses special files in a git directory. Git would wait on a FIFO for ever. */
static int check_fit(const struct history_import *importer, const struct repo *repo,
		     struct error *err)
{
	const char *unfit = git_scan_unfit(&importer->scan, repo);
	AUTO(changes) objects = { 0 };
	int r = git_scan_below(&importer->scan, repo, "objects", &objects, err);

	if (r < 0)
		return r;
	list_each (change, &objects)
		if (change->new.mode && !S_ISREG(change->new.mode) && !S_ISDIR(change->new.mode))
			unfit = unfit ?: change->path;
	if (unfit)
		return refuse(err, EINVAL, "git would not have made '%s'", quote(unfit));
	return 0;
}

/*
 * A submodule's files belong to a branch of the repository around it. A nested repository's files
 * do not.
 */
static bool is_submodule(const struct repo *repo)
{
	AUTO_FREE char *usual = path_join(repo->work_tree, ".git");

	return !repo->is_new && !repo_is_linked(repo) &&
	       (repo->tree == TREE_GIT || !streq(repo->git_dir, usual));
}

/* The repository whose branch decides where a change at `path` goes, or NULL if none was read. */
static const struct repo_import *find_owner(const struct history_import *importer, const char *path)
{
	list_each (repo, &importer->scan.layout.repos) {
		if (!path_within(path, repo->work_tree))
			continue;
		list_each (import, &importer->repos)
			if (import->repo == repo)
				return import;
		if (!is_submodule(repo))
			break;
	}
	return NULL;
}

struct repo_import *history_import_top(const struct history_import *importer)
{
	list_each (import, &importer->repos)
		if (!*import->repo->work_tree && import->repository)
			return import;
	return NULL;
}

bool change_is_ignored(const struct change *change)
{
	return change->class == CHANGE_IGNORED || change->ignored_dir;
}

/* An ignored file belongs to no branch, so it always goes to the checkout. */
static bool keeps_change_out(const struct history_import *importer, const struct change *change)
{
	const struct repo_import *owner = find_owner(importer, change->path);

	if (!owner || change_is_ignored(change))
		return false;
	return owner->keeps_out || repo_import_has_stashed(owner, change);
}

bool repo_import_keeps_edits_out(const struct repo_import *import,
				 const struct history_import *importer)
{
	if (!import->keeps_out && !import->stashed.len)
		return false;
	list_each (change, importer->changes)
		if (find_owner(importer, change->path) == import &&
		    keeps_change_out(importer, change))
			return true;
	return false;
}

static bool has_changes_below(const struct history_import *importer, const char *dir)
{
	list_each (change, importer->changes)
		if (path_within(change->path, dir))
			return true;
	return false;
}

static int open_queries(struct history_import *importer, struct error *err)
{
	if (importer->queries)
		return 0;
	return git_queries_open(&importer->queries, importer->changeset->session, err);
}

/* Returns 1 if git ignores the repository's directory, and none of its files is selected. */
static int is_ignored(struct history_import *importer, const struct repo *repo, struct error *err)
{
	AUTO_FREE char *entry = path_join(repo->work_tree, ".git");
	size_t len;
	int r = open_queries(importer, err);

	if (r < 0 || !git_ignores(importer->queries, entry, true, &len))
		return r;
	list_each (change, importer->changes)
		if (selection_has(importer->selection, change) &&
		    path_within(change->path, repo->work_tree))
			return 0;
	return 1;
}

/* Whether it stays in the session. One inside a worktree is named with that worktree. */
static bool is_left_out(const struct history_import *importer, const struct repo *repo)
{
	return strings_contain(&importer->ignored, repo->work_tree) ||
	       layout_in_checkout(&importer->scan.layout, repo->work_tree);
}

static bool lies_outside(struct change *change, void *dir)
{
	return !path_within(change->path, dir);
}

/* The refs of a repository that stays in the session must not count as landed. */
static int leave_out_ignored(struct history_import *importer, struct error *err)
{
	list_each (repo, &importer->scan.layout.repos) {
		int r = 0;

		if (*repo->work_tree && !is_left_out(importer, repo) &&
		    git_scan_is_pending(&importer->scan, repo))
			r = is_ignored(importer, repo, err);
		if (r < 0)
			return r;
		if (r > 0)
			strings_add(&importer->ignored, repo->work_tree);
		if (!is_left_out(importer, repo))
			continue;
		changes_filter(&importer->scan.trees[repo->tree].state, lies_outside,
			       repo->git_dir);
	}
	return 0;
}

static void list_linked_branches(struct repo_import *import, const struct history_import *importer)
{
	const struct repo *repo = import->repo;
	const struct stack *refs = &importer->ref_stacks[repo->tree];

	list_each (other, &importer->scan.layout.repos) {
		AUTO_FREE char *branch = NULL;

		if (repo_is_linked(other) && other->tree == repo->tree &&
		    streq(other->common_dir, repo->common_dir) &&
		    git_scan_is_pending(&importer->scan, other))
			branch = stack_branch(importer->changeset->session, other, refs);
		if (branch)
			strings_adopt(&import->linked_branches, format(BRANCHES "%s", branch));
	}
}

static int read_repo(struct history_import *importer, const struct repo *repo, struct error *err)
{
	const struct session *session = importer->changeset->session;
	const struct repo_import *outer = find_owner(importer, repo->work_tree);
	bool nested_out = outer && outer->keeps_out;
	bool was_kept_out =
		strings_contain(session_note(session, NOTE_GIT_OTHER_BRANCH), repo->work_tree);
	bool may_stash = nested_out || importer->saved_edits.len;
	bool may_land =
		(importer->is_commit || importer->changes->len || session_landed_branch(session)) &&
		!*repo->work_tree && history_import_may_land(importer);
	AUTO(deltas) staged = { 0 };
	struct repo_import *import;
	int r;

	if (is_left_out(importer, repo))
		return 0;
	git_scan_staged(&importer->scan, repo, &staged);
	if (!may_land && !staged.len && !was_kept_out &&
	    !git_scan_is_pending(&importer->scan, repo) &&
	    !(may_stash && has_changes_below(importer, repo->work_tree)))
		return 0;

	if (!importer->unfinished)
		importer->unfinished = git_scan_unfinished(&importer->scan, repo);
	import = list_push(&importer->repos);
	*import = (struct repo_import){
		.repo = repo,
		.staged = take(&staged),
		.nested_out = nested_out,
		.was_kept_out = was_kept_out,
	};
	r = check_fit(importer, repo, err);
	if (r < 0)
		return r;
	r = copy_refs(importer, repo, err);
	if (r < 0)
		return r;
	if (!*importer->scratch.text) {
		r = layer_create(importer->project, S_IRWXU, &importer->scratch, err);
		if (r < 0)
			return r;
	}
	r = open_queries(importer, err);
	if (r < 0)
		return r;
	list_linked_branches(import, importer);
	r = repo_import_read(import, importer, err);
	if (r < 0)
		return r;
	return repo_import_choose_action(import, importer, err);
}

/*
 * Reads outer repositories first, because a submodule's branch action depends on the repository
 * around it. The list is then reversed, because the outer commits need the submodule's new ids.
 */
static void read_repos(struct history_import *importer)
{
	AUTO(error) err = { 0 };
	size_t count;

	list_each_reverse (repo, &importer->scan.layout.repos) {
		if (read_repo(importer, repo, &err) < 0) {
			if (*repo->work_tree)
				error_add_context(&err, "in '%s'", quote(repo->work_tree));
			importer->problem = take(&err.message);
			forget_repos(importer);
			return;
		}
	}
	count = importer->repos.len;
	for (size_t i = 0; i < count / 2; i++)
		swap(&importer->repos.at[i], &importer->repos.at[count - 1 - i]);
}

static struct history_import *begin_import(struct history *history, struct changeset *changeset,
					   const struct selection *selection)
{
	static const struct selection nothing;
	struct history_import *importer = history->importer = xcalloc(1, sizeof(*importer));

	importer->changeset = changeset;
	importer->selection = selection ?: &nothing;
	importer->project = changeset->project;
	return importer;
}

static int read_history(struct history_import *importer, struct error *err)
{
	struct changeset *changeset = importer->changeset;
	int r;

	importer->changes = &changeset_project_tree(changeset)->changes;
	strings_extend(&importer->saved_edits,
		       session_note(changeset->session, NOTE_GIT_SAVED_EDITS));
	r = git_scan_read(&importer->scan, changeset->session, err);
	if (r < 0)
		return r;
	r = leave_out_ignored(importer, err);
	if (r < 0)
		return r;
	read_repos(importer);
	if (!importer->repos.len)
		return 0;
	r = project_policy(&importer->policy, importer->queries, changeset->settings, err);
	list_each (import, &importer->repos)
		import->merger.policy = importer->policy;
	return r;
}

int history_read(struct history *history, struct changeset *changeset,
		 const struct selection *selection, struct error *err)
{
	struct history_import *importer = begin_import(history, changeset, selection);
	int r;

	/* A direct session has no tree of the project. */
	if (!changeset->session || !changeset_project_tree(changeset))
		return 0;
	r = read_history(importer, err);
	if (r < 0)
		return r;
	return history_describe(history, err);
}

int history_read_to_land(struct history *history, struct changeset *changeset,
			 const struct selection *selection, const struct landing *landing,
			 struct error *err)
{
	struct history_import *importer = begin_import(history, changeset, selection);
	bool may_land;
	int r;

	importer->is_commit = true;
	importer->landing = *landing;
	may_land = history_import_may_land(importer);
	r = may_land || !landing->is_partial ? read_history(importer, err) : 0;
	if (r < 0)
		return r;
	r = may_land ? history_import_land(history, err) : 0;
	if (r < 0)
		return wrap(err, "cannot commit '%s'", changeset->session->name);
	if (r > 0 || !landing->is_partial)
		return history_describe(history, err);
	history_release(history);
	return 0;
}

int history_read_branch(struct history *history, struct changeset *changeset, struct error *err)
{
	if (!changeset->session || !session_may_be_for_branch(changeset->session))
		return 0;
	return history_read(history, changeset, NULL, err);
}

int history_read_worktrees(struct history *history, struct changeset *changeset, struct error *err)
{
	AUTO(layout) layout = { 0 };
	int r = layout_read(&layout, changeset->session, err);

	if (r < 0 || !layout.worktrees.len)
		return r;
	return history_read(history, changeset, NULL, err);
}

static bool has_news(const struct repo_import *import, const struct history_import *importer)
{
	list_each (ref, &import->own)
		if (repo_import_keeps(import, ref) || repo_import_keeps_notes(import, ref))
			return true;
	list_each (worktree, &import->worktrees)
		if (worktree->branch)
			return true;
	list_each (stash, &import->own.stashes)
		if (repo_import_keeps_stash(import, stash))
			return true;
	return import->branch_action != BRANCH_STAY || !import->repository || import->staged.len ||
	       (!import->to_branch && repo_import_keeps_edits_out(import, importer));
}

bool history_is_empty(const struct history *history)
{
	const struct history_import *importer = history->importer;

	if (!importer)
		return true;
	list_each (import, &importer->repos)
		if (has_news(import, importer))
			return false;
	return !importer->problem && !importer->unfinished;
}

bool history_keeps_out(const struct history *history, const char *path)
{
	const struct history_import *importer = history->importer;
	const struct change *change;

	if (!importer || !importer->repos.len)
		return false;
	change = changes_find(importer->changes, path);
	return change && keeps_change_out(importer, change);
}
