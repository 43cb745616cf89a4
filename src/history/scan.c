#include "history/scan.h"

#include "session/config/harmless.h"
#include "session/git/staging.h"
#include "session/history/history.h"
#include "session/util/text.h"

#include <fnmatch.h>

enum role {
	ROLE_NONE,
	ROLE_REFS,
	ROLE_STATE, /* git needs it, but a change to it alone is no work */
	ROLE_SETTINGS,
};

/* What each file of a git directory is for. The first match decides. A star matches slashes too. */
static const struct {
	const char *glob;
	bool common; /* in the common directory, and not in the work tree's own */
	enum role role;
} roles[] = {
	{ "HEAD", false, ROLE_REFS },	     { "reftable/*", false, ROLE_REFS },
	{ "index", false, ROLE_STATE },	     { "sharedindex.*", false, ROLE_STATE },
	{ "refs/heads/*", true, ROLE_REFS }, { "refs/tags/*", true, ROLE_REFS },
	{ "refs/stash", true, ROLE_REFS },   { "logs/refs/stash", true, ROLE_REFS },
	{ "packed-refs", true, ROLE_REFS },  { "reftable/*", true, ROLE_REFS },
	{ "refs", true, ROLE_STATE },	     { "refs/remotes/*", true, ROLE_STATE },
	{ "refs/notes/*", true, ROLE_REFS }, { "config", true, ROLE_SETTINGS },
	{ "hooks/*", true, ROLE_SETTINGS },
};

static const struct {
	const char *mark, *operation;
} operations[] = {
	{ "rebase-merge", "a rebase" },
	{ "rebase-apply", "a rebase" },
	{ "MERGE_HEAD", "a merge" },
	{ "CHERRY_PICK_HEAD", "a cherry-pick" },
};

/* `common_dir` is NULL for a worktree, whose repository accounts for what they share. */
static enum role role_in(const char *git_dir, const char *common_dir, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(roles) && !has_suffix(path, ".lock"); i++) {
		const char *dir = roles[i].common ? common_dir : git_dir;
		const char *inner = dir ? path_within(path, dir) : NULL;

		if (inner && fnmatch(roles[i].glob, inner, 0) == 0)
			return roles[i].role;
	}
	return ROLE_NONE;
}

static enum role role_for(const struct layout *layout, const struct repo *repo, const char *path)
{
	enum role role;

	if (!path_within(path, repo->common_dir))
		return ROLE_NONE;
	role = role_in(repo->git_dir, repo->common_dir, path);
	list_each (worktree, &layout->worktrees)
		if (!role && worktree->repo == repo)
			role = role_in(worktree->git_dir, NULL, path);
	return role;
}

/* The state of comparing one tree with its base. */
struct walk {
	struct git_scan *scan;
	enum tree_kind tree;
	struct patterns git_files;
};

static void walk_release(struct walk *walk)
{
	patterns_release(&walk->git_files);
}

const struct repo *git_scan_owner(const struct git_scan *scan, enum tree_kind tree,
				  const char *path)
{
	list_each (repo, &scan->layout.repos)
		if (repo->tree == tree && role_for(&scan->layout, repo, path))
			return repo;
	return NULL;
}

/* Returns `other` if it holds `path` and lies deeper than `dir`, else `dir`. */
static const char *deeper_dir(const char *dir, const char *other, const char *path)
{
	return path_within(path, other) && strlen(other) > strlen(dir) ? other : dir;
}

/*
 * Whether a file in a git directory is the agent's own, and not git's. The top of the tree "git"
 * does not count, because its files are listed with those outside the project.
 */
static bool is_loose(const struct walk *walk, const char *path)
{
	const struct layout *layout = &walk->scan->layout;
	const char *git_dir = "";

	list_each (repo, &layout->repos)
		if (repo->tree == walk->tree)
			git_dir = deeper_dir(git_dir, repo->git_dir, path);
	list_each (worktree, &layout->worktrees)
		if (worktree->repo->tree == walk->tree)
			git_dir = deeper_dir(git_dir, worktree->git_dir, path);
	return *git_dir && !patterns_cover(&walk->git_files, path_within(path, git_dir), false) &&
	       !streq(path_within(path, git_dir), "locked");
}

static const char *operation_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (streq(name, operations[i].mark))
			return operations[i].operation;
	return NULL;
}

/* Whether the path is one of these, lies below one, or is on the way to one. */
static bool leads_to(const char *path, const struct strings *paths)
{
	list_each (wanted, paths)
		if (path_within(path, *wanted) || path_within(*wanted, path))
			return true;
	return false;
}

static bool has_no_git_state(const char *path, bool is_dir, void *context)
{
	const struct walk *walk = context;

	if (walk->tree == TREE_PROJECT && !leads_to(path, &walk->scan->layout.touched))
		return true;
	return is_dir && streq(path_name(path), "objects") &&
	       (walk->tree == TREE_GIT || path_in_git_dir(path)) &&
	       !git_scan_owner(walk->scan, walk->tree, path);
}

static bool is_fit(const struct version *version)
{
	if (S_ISREG(version->mode))
		return version->size <= INDEX_MAX_SIZE;
	return !version->mode || S_ISDIR(version->mode);
}

static int visit(const char *path, const struct version *old, const struct version *new,
		 void *context)
{
	const struct walk *walk = context;
	struct tree_scan *tree = &walk->scan->trees[walk->tree];
	const struct repo *repo = git_scan_owner(walk->scan, walk->tree, path);
	enum role role = repo ? role_for(&walk->scan->layout, repo, path) : ROLE_NONE;

	if (!old->mode && new->mode && operation_of(path_name(path)))
		strings_add(&tree->marks, path);
	if ((!role || role == ROLE_SETTINGS) && has_content(new) && is_loose(walk, path) &&
	    version_same_content(old, new) <= 0)
		strings_add(&tree->loose, path);
	if (!role || (role != ROLE_STATE && is_fit(new) && version_same_content(old, new) > 0))
		return 0;
	if (role == ROLE_SETTINGS)
		walk->scan->reconfigured |= !repo->is_new;
	else if (is_fit(new))
		changes_add(&tree->state, path, old, new);
	else
		strings_add(&tree->unfit, path);
	return 0;
}

static int scan_tree(struct git_scan *scan, const struct tree *tree, const struct sides *sides,
		     struct error *err)
{
	AUTO(walk) walk = { scan, tree->kind };
	const struct view_visitor visitor = { has_no_git_state, visit, &walk };

	scan->trees[tree->kind].base = stack_copy(&tree->base);
	scan->trees[tree->kind].own = stack_copy(&tree->own);
	if (tree->kind == TREE_PROJECT && !scan->layout.touched.len)
		return 0;
	harmless_load_git(&walk.git_files);
	return view_compare(&sides->base, &sides->own, &visitor, err);
}

int git_scan_read(struct git_scan *scan, const struct session *session, struct error *err)
{
	const struct tree *files = session_tree(session, "project");
	const struct tree *git = session_tree(session, "git");
	int r = layout_read(&scan->layout, session, err);

	if (r < 0)
		return r;
	if (files) {
		r = scan_tree(scan, files, &scan->layout.files, err);
		if (r < 0)
			return r;
	}
	return git ? scan_tree(scan, git, &scan->layout.git, err) : 0;
}

void git_scan_release(struct git_scan *scan)
{
	layout_release(&scan->layout);
	for (struct tree_scan *tree = scan->trees; tree < scan->trees + SCANNED_TREES; tree++) {
		stack_release(&tree->base);
		stack_release(&tree->own);
		changes_release(&tree->state);
		strings_release(&tree->marks);
		strings_release(&tree->loose);
		strings_release(&tree->unfit);
	}
}

const char *git_scan_unfinished(const struct git_scan *scan, const struct repo *repo)
{
	list_each (mark, &scan->trees[repo->tree].marks)
		if (operation_of(path_within(*mark, repo->git_dir) ?: ""))
			return operation_of(path_name(*mark));
	return NULL;
}

const char *git_scan_unfit(const struct git_scan *scan, const struct repo *repo)
{
	list_each (path, &scan->trees[repo->tree].unfit)
		if (role_for(&scan->layout, repo, *path))
			return *path;
	return NULL;
}

const char *unfinished_on_host(const char *git_dir)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		AUTO_FREE char *path = path_join(git_dir, operations[i].mark);

		if (access(path, F_OK) == 0)
			return operations[i].operation;
	}
	return NULL;
}

/* Every commit writes the index of the work tree in which it is made. */
static bool was_used(const struct git_scan *scan, const struct repo *repo)
{
	list_each (change, &scan->trees[repo->tree].state)
		if (path_within(change->path, repo->git_dir))
			return true;
	return false;
}

bool git_scan_is_pending(const struct git_scan *scan, const struct repo *repo)
{
	if (repo_is_linked(repo) && !was_used(scan, repo))
		return false;
	list_each (change, &scan->trees[repo->tree].state)
		if ((S_ISREG(change->old.mode) || S_ISREG(change->new.mode)) &&
		    role_for(&scan->layout, repo, change->path) == ROLE_REFS)
			return true;
	list_each (worktree, &scan->layout.worktrees)
		if (worktree->repo == repo)
			return true;
	return git_scan_unfinished(scan, repo) || git_scan_unfit(scan, repo);
}

/* Even `git status` writes the index anew, so its entries must be compared. */
void git_scan_staged(const struct git_scan *scan, const struct repo *repo, struct deltas *staged)
{
	const struct sides *sides = layout_sides(&scan->layout, repo);
	AUTO_FREE char *path = path_join(repo->git_dir, "index");
	const struct change *change = changes_find(&scan->trees[repo->tree].state, path);
	AUTO(index) base = { 0 }, own = { 0 };

	if (!change || index_load(&own, &sides->own, repo->git_dir) < 0)
		return;
	if (!change->old.mode || index_load(&base, &sides->base, repo->git_dir) == 0)
		index_compare(&base, &own, staged);
}

bool history_is_pending(struct session *session)
{
	AUTO(git_scan) scan = { 0 };
	AUTO(error) ignored = { 0 };

	if (git_scan_read(&scan, session, &ignored) < 0 || scan.layout.strays.len ||
	    scan.layout.removed.len || scan.trees[TREE_PROJECT].loose.len ||
	    scan.trees[TREE_GIT].loose.len)
		return true;
	list_each (repo, &scan.layout.repos) {
		AUTO(deltas) staged = { 0 };

		if (git_scan_is_pending(&scan, repo))
			return true;
		git_scan_staged(&scan, repo, &staged);
		if (staged.len)
			return true;
	}
	return false;
}

struct gathering {
	const struct strings *paths;
	struct changes *changes;
};

static bool is_elsewhere(const char *path, UNUSED bool is_dir, void *context)
{
	const struct gathering *gathering = context;

	return !leads_to(path, gathering->paths);
}

static int gather(const char *path, const struct version *old, const struct version *new,
		  void *context)
{
	const struct gathering *gathering = context;

	list_each (wanted, gathering->paths) {
		if (path_within(path, *wanted)) {
			changes_add(gathering->changes, path, old, new);
			break;
		}
	}
	return 0;
}

int changes_within(const struct sides *sides, const struct strings *paths, struct changes *changes,
		   struct error *err)
{
	struct gathering gathering = { paths, changes };
	const struct view_visitor visitor = { is_elsewhere, gather, &gathering };

	return view_compare(&sides->base, &sides->own, &visitor, err);
}

int git_scan_below(const struct git_scan *scan, const struct repo *repo, const char *name,
		   struct changes *changes, struct error *err)
{
	AUTO(strings) paths = { 0 };

	strings_adopt(&paths, path_join(repo->common_dir, name));
	return changes_within(layout_sides(&scan->layout, repo), &paths, changes, err);
}
