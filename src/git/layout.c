#include "session/git/layout.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <dirent.h>
#include <limits.h>

/* The state of one layout_read(). */
struct finder {
	struct layout *layout;
	const struct session *session;
	const struct tree *files, *git; /* either may be NULL */
	struct strings work_trees;	/* the directories that may have a ".git" */
};

static void finder_release(struct finder *finder)
{
	strings_release(&finder->work_trees);
}

static void sides_release(struct sides *sides)
{
	view_release(&sides->base);
	view_release(&sides->own);
}

void layout_release(struct layout *layout)
{
	sides_release(&layout->files);
	sides_release(&layout->git);
	repos_release(&layout->repos);
	list_each (worktree, &layout->worktrees) {
		free(worktree->git_dir);
		free(worktree->path);
		tree_release(&worktree->tree);
	}
	free(layout->worktrees.at);
	strings_release(&layout->touched);
	strings_release(&layout->strays);
	strings_release(&layout->removed);
	strings_release(&layout->checkouts);
	*layout = (struct layout){ 0 };
}

const struct sides *layout_sides(const struct layout *layout, const struct repo *repo)
{
	return repo->tree == TREE_GIT ? &layout->git : &layout->files;
}

const char *worktree_dir(const struct worktree *worktree)
{
	return worktree->tree.name ? path_within(worktree->path, worktree->tree.path) : NULL;
}

bool layout_in_checkout(const struct layout *layout, const char *path)
{
	list_each (checkout, &layout->checkouts)
		if (path_within(path, *checkout))
			return true;
	return false;
}

const struct repo *layout_repo_of(const struct layout *layout, const char *path)
{
	list_each (repo, &layout->repos)
		if (path_within(path, repo->work_tree))
			return repo;
	return NULL;
}

static int sides_open(struct sides *sides, struct project *project, const struct tree *tree,
		      struct error *err)
{
	int r;

	if (!tree)
		return 0;
	r = stack_view(project, &tree->base, &sides->base, err);
	if (r < 0)
		return r;
	return stack_view(project, &tree->own, &sides->own, err);
}

/* The type and permissions of `dir`/`name`, or 0 if it is not there. */
static mode_t mode_in(const struct view *view, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);
	struct version version;

	return view_find(view, path, &version) < 0 ? 0 : version.mode;
}

/* The absolute path that a one-line file of git's names after `prefix`, or NULL. */
static char *read_pointer(const struct view *view, const char *dir, const char *name,
			  const char *prefix, const char *root)
{
	AUTO_FREE char *path = path_join(dir, name);
	AUTO_FREE char *cwd = path_join(root, dir);
	AUTO(buffer) text = { 0 };
	struct version file;
	const char *target;

	if (view_find(view, path, &file) < 0 || !S_ISREG(file.mode) ||
	    version_read(&file, PATH_MAX, &text) < 0)
		return NULL;
	buffer_resize(&text, strcspn(buffer_text(&text), "\r\n"));
	target = skip_prefix(buffer_text(&text), prefix);
	return target ? path_normalize(cwd, target) : NULL;
}

/* Reads names alone: a stat for each file would double what finding the changes costs. */
static int list_subdirectories(int dir, struct strings *names, bool *has_git)
{
	DIR *stream = fdopendir(fcntl(dir, F_DUPFD_CLOEXEC, 0));

	if (!stream)
		return or_errno(-1);
	for (const struct dirent *entry; (entry = readdir(stream));) {
		if (streq(entry->d_name, ".git"))
			*has_git = true;
		else if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
			 !streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			strings_add(names, entry->d_name);
	}
	return or_errno(closedir(stream));
}

static int find_touched(struct finder *finder, int parent, const char *path, int depth)
{
	AUTO_FD int dir = tree_open(parent, path_name(path), O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	bool has_git = false;
	int r;

	if (dir < 0)
		return tree_absent(dir) ? 0 : dir;
	r = list_subdirectories(dir, &names, &has_git);
	if (r < 0)
		return r;
	/* The project's own ".git" is only the mount point of the tree "git". */
	if (has_git && (*path || !finder->git)) {
		strings_adopt(&finder->layout->touched, path_join(path, ".git"));
		strings_add(&finder->work_trees, path);
	}
	/* An old session has no list of its nested repositories, so find those that it wrote in. */
	if (!frozen_work_trees(finder->session)->len &&
	    mode_in(&finder->layout->files.base, path, ".git"))
		strings_add(&finder->work_trees, path);
	if (depth >= TREE_MAX_DEPTH)
		return 0;
	list_each (name, &names) {
		AUTO_FREE char *below = path_join(path, *name);

		r = find_touched(finder, dir, below, depth + 1);
		if (r < 0)
			return r;
	}
	return 0;
}

static bool view_has_layer(const struct view *view, int layer)
{
	list_each (known, view)
		if (*known == layer)
			return true;
	return false;
}

static int find_work_trees(struct finder *finder, struct error *err)
{
	const struct sides *files = &finder->layout->files;

	list_each (layer, &files->own) {
		int r = view_has_layer(&files->base, *layer) ? 0
							     : find_touched(finder, *layer, "", 0);

		if (r < 0)
			return fail(err, -r, "cannot look for the session's repositories");
	}
	strings_extend(&finder->work_trees, frozen_work_trees(finder->session));
	strings_sort(&finder->work_trees);
	strings_sort(&finder->layout->touched);
	return 0;
}

/* The absolute path of a work tree's git directory, or NULL. */
static char *find_git_dir(const struct finder *finder, const char *work_tree)
{
	const struct view *own = &finder->layout->files.own;
	AUTO_FREE char *dir = path_join(finder->files->path, work_tree);

	if (S_ISDIR(mode_in(own, work_tree, ".git")))
		return path_join(dir, ".git");
	return read_pointer(own, work_tree, ".git", "gitdir: ", finder->files->path);
}

/* A merge base gets refs when commits land, but has objects only where it was frozen with them. */
static bool base_has_repository(const struct layout *layout, const char *work_tree)
{
	return S_ISREG(mode_in(&layout->files.base, work_tree, ".git")) ||
	       mode_in(&layout->files.base, work_tree, ".git/objects");
}

/* The directory with a repository's objects and refs, below its tree; or NULL. */
static char *find_common_dir(const struct sides *sides, const char *git_dir, bool is_new)
{
	AUTO_FREE char *parent = path_parent(git_dir);

	if (!mode_in(&sides->own, git_dir, "HEAD"))
		return NULL;
	/* A worktree that the agent added is no repository of its own: its files do not land. */
	if (!is_new && streq(path_name(parent), "worktrees") &&
	    mode_in(&sides->base, git_dir, "commondir"))
		return path_parent(parent);
	return S_ISDIR(mode_in(&sides->own, git_dir, "objects")) ? xstrdup(git_dir) : NULL;
}

/* Adds the repository of a work tree, if that leads to one. */
static void add_repo(struct finder *finder, const char *work_tree)
{
	struct layout *layout = finder->layout;
	AUTO_FREE char *whole = find_git_dir(finder, work_tree);
	const char *git_dir = whole && finder->git ? path_within(whole, finder->git->path) : NULL;
	struct repo repo = { .tree = git_dir ? TREE_GIT : TREE_PROJECT };

	if (whole && !git_dir)
		git_dir = path_within(whole, finder->files->path);
	if (!git_dir || !*git_dir || (repo.tree == TREE_PROJECT && !path_in_git_dir(git_dir)))
		return;
	list_each (known, &layout->repos)
		if (known->tree == repo.tree && streq(known->git_dir, git_dir))
			return;
	repo.is_new = !base_has_repository(layout, work_tree);
	repo.common_dir = find_common_dir(layout_sides(layout, &repo), git_dir, repo.is_new);
	if (!repo.common_dir)
		return;
	repo.work_tree = xstrdup(work_tree);
	repo.git_dir = xstrdup(git_dir);
	*list_push(&layout->repos) = repo;
}

static int compare_repos(const void *a, const void *b)
{
	return path_compare(((const struct repo *)b)->work_tree,
			    ((const struct repo *)a)->work_tree);
}

static int find_repos(struct finder *finder, struct error *err)
{
	struct layout *layout = finder->layout;
	AUTO(inventory) inventory = { 0 };
	int r = finder->git ? inventory_load(&inventory, &layout->git.base, "") : 0;

	if (r < 0)
		return fail(err, -r, "cannot read the session's git directory");
	layout->repos = take(&inventory.repos);
	list_each (work_tree, &finder->work_trees) {
		if (!mode_in(&layout->files.own, *work_tree, ".git")) {
			if (base_has_repository(layout, *work_tree))
				strings_add(&layout->removed, *work_tree);
		} else if (!repos_find(&layout->repos, *work_tree)) {
			add_repo(finder, *work_tree);
		}
	}
	list_sort(&layout->repos, compare_repos);
	return 0;
}

/* Sets `tree` if the files are there. Returns whether the worktree is the agent's. */
static int locate_worktree(const struct session *session, struct worktree *worktree,
			   const struct view *git_base, struct error *err)
{
	const struct tree *tree = trees_innermost(&session->now.trees, worktree->path);
	const char *dir = tree ? path_within(worktree->path, tree->path) : "";
	AUTO(sides) sides = { 0 };
	int r = sides_open(&sides, session->project, tree, err);

	if (r < 0)
		return r;
	if (!*dir || !S_ISREG(mode_in(&sides.own, dir, ".git")))
		return !mode_in(git_base, worktree->git_dir, "gitdir");
	if (mode_in(&sides.base, dir, ".git"))
		return 0;
	worktree->tree = tree_copy(tree);
	return 1;
}

static int find_worktrees(struct finder *finder, const struct repo *repo, struct error *err)
{
	const struct sides *sides = layout_sides(finder->layout, repo);
	const struct tree *tree = repo->tree == TREE_GIT ? finder->git : finder->files;
	AUTO_FREE char *dir = path_join(repo->common_dir, "worktrees");
	AUTO(strings) names = { 0 };
	int r = view_list(&sides->own, dir, &names);

	if (r < 0)
		return fail(err, -r, "cannot list '%s'", quote(dir));
	list_each (name, &names) {
		AUTO_FREE char *git_dir = path_join(dir, *name);
		AUTO_FREE char *entry =
			read_pointer(&sides->own, git_dir, "gitdir", "", tree->path);
		AUTO_FREE char *path = entry ? path_parent(entry) : NULL;
		struct worktree worktree = { .repo = repo, .git_dir = git_dir, .path = path };

		if (!path || streq(git_dir, repo->git_dir))
			continue;
		r = locate_worktree(finder->session, &worktree, &sides->base, err);
		if (r < 0)
			return r;
		if (r > 0)
			*list_push(&finder->layout->worktrees) =
				(struct worktree){ repo, take(&git_dir), take(&path),
						   worktree.tree };
	}
	return 0;
}

static bool holds_only_checkouts(const struct layout *layout, const char *dir)
{
	AUTO(strings) names = { 0 };
	struct version before;

	if (view_find(&layout->files.base, dir, &before) < 0 || before.mode ||
	    view_list(&layout->files.own, dir, &names) < 0)
		return false;
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);

		if (!strings_contain(&layout->checkouts, path))
			return false;
	}
	return true;
}

/* ".claude/worktrees" is no change of its own if it was made only to hold a worktree. */
static void find_checkouts(struct layout *layout)
{
	list_each (worktree, &layout->worktrees)
		if (worktree_dir(worktree) && worktree->tree.kind == TREE_PROJECT)
			strings_add(&layout->checkouts, worktree_dir(worktree));
	for (size_t i = 0; i < layout->checkouts.len; i++) {
		AUTO_FREE char *parent = path_parent(layout->checkouts.at[i]);

		if (holds_only_checkouts(layout, parent))
			strings_add(&layout->checkouts, parent);
	}
	strings_sort(&layout->checkouts);
}

static void find_strays(struct layout *layout)
{
	list_each (entry, &layout->touched) {
		AUTO_FREE char *work_tree = path_parent(*entry);

		if (mode_in(&layout->files.own, work_tree, ".git") &&
		    !repos_find(&layout->repos, work_tree) &&
		    !layout_in_checkout(layout, work_tree))
			strings_add(&layout->strays, *entry);
	}
}

int layout_read(struct layout *layout, const struct session *session, struct error *err)
{
	AUTO(finder) finder = { .layout = layout, .session = session };
	int r;

	finder.files = session_tree(session, "project");
	finder.git = session_tree(session, "git");
	r = sides_open(&layout->files, session->project, finder.files, err);
	if (r < 0)
		return r;
	r = sides_open(&layout->git, session->project, finder.git, err);
	if (r < 0)
		return r;
	r = find_work_trees(&finder, err);
	if (r < 0)
		return r;
	r = find_repos(&finder, err);
	if (r < 0)
		return r;
	list_each (repo, &layout->repos) {
		if (repo_is_linked(repo))
			continue;
		r = find_worktrees(&finder, repo, err);
		if (r < 0)
			return r;
	}
	find_checkouts(layout);
	find_strays(layout);
	return 0;
}

int worktree_paths(const struct session *session, struct strings *paths, struct error *err)
{
	AUTO(layout) layout = { 0 };
	int r = layout_read(&layout, session, err);

	list_each (worktree, &layout.worktrees)
		if (worktree_dir(worktree))
			strings_add(paths, worktree->path);
	return r;
}
