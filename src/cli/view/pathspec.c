#include "cli/view/pathspec.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <fnmatch.h>

/* Before an absolute path that is to be left out. */
#define EXCLUDED "!"

void pathspec_parse(const struct workspace *workspace, const struct strings *words,
		    struct strings *given)
{
	list_each (word, words) {
		const char *excluded = skip_prefix(*word, ":!") ?: skip_prefix(*word, ":^") ?: skip_prefix(*word, ":(exclude)");
		AUTO(strings) typed = { 0 }, absolute = { 0 };

		strings_add(&typed, excluded ?: *word);
		workspace_paths(workspace, &typed, &absolute);
		strings_adopt(given, format("%s%s", excluded ? EXCLUDED : "", absolute.at[0]));
	}
	strings_sort(given);
}

/* Whether `given` selects `path`, which is below `root`. The root itself is never a pattern. */
static bool select_path(const char *given, const char *root, const char *path,
			struct strings *paths)
{
	const char *pattern = path_within(given, root);

	if (!pattern)
		return path_within(root, given);
	if (path_within(path, pattern))
		return true;
	if (!strpbrk(pattern, "*?[") || fnmatch(pattern, path, FNM_LEADING_DIR) != 0)
		return false;
	strings_adopt(paths, path_join(root, path));
	return true;
}

static bool select_paths(const char *given, const struct changeset *changeset,
			 const struct history *history, struct strings *paths)
{
	bool any = false;

	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			any |= select_path(given, tree->tree->path, change->path, paths);
	list_each (worktree, &history->worktrees) {
		list_each (delta, &worktree->changes) {
			any |= select_path(given, worktree->path, delta->path, paths);
			any |= select_path(given, changeset->project->path, delta->path, paths);
		}
	}
	return any;
}

static void add_unless_excluded(struct strings *rest, const char *root, const char *path,
				const struct strings *included, const struct strings *excluded)
{
	if ((!included->len || paths_cover(included, root, path)) &&
	    !paths_cover(excluded, root, path))
		strings_adopt(rest, path_join(root, path));
}

/* A path stands for all below it, so what remains has to be named file by file. */
static void exclude(const struct strings *excluded, const struct changeset *changeset,
		    const struct history *history, struct strings *paths)
{
	AUTO(strings) rest = { 0 };

	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			if (!change_is_implied(&tree->changes, change))
				add_unless_excluded(&rest, tree->tree->path, change->path, paths,
						    excluded);
	list_each (worktree, &history->worktrees)
		list_each (delta, &worktree->changes)
			add_unless_excluded(&rest, changeset->project->path, delta->path, paths,
					    excluded);
	swap(paths, &rest);
}

void pathspec_expand(const struct strings *given, const struct changeset *changeset,
		     const struct history *history, struct strings *paths,
		     struct strings *unmatched)
{
	AUTO(strings) excluded = { 0 };

	list_each (path, given) {
		const char *inside = path_within(*path, changeset->project->path);
		const char *unwanted = skip_prefix(*path, EXCLUDED);

		if (unwanted) {
			strings_add(&excluded, unwanted);
			select_paths(unwanted, changeset, history, &excluded);
			continue;
		}
		strings_add(paths, *path);
		if (!select_paths(*path, changeset, history, paths))
			strings_adopt(unmatched, format("no change matches '%s'",
							quote(inside && *inside ? inside : *path)));
	}
	strings_sort(&excluded);
	strings_sort(paths);
	if (excluded.len)
		exclude(&excluded, changeset, history, paths);
	if (excluded.len && !paths->len) {
		/* An empty list would stand for everything. No change is below a device. */
		strings_add(paths, "/dev/null");
		strings_add(unmatched, "no change is left to show");
	}
	strings_sort(paths);
}

int blame_path(const char *name, struct error *err)
{
	if ((err->code != ENOENT && err->status != EXIT_USAGE) || access(name, F_OK) < 0)
		return error_result(err);
	misuse(err, "'%s' is a path, and no session", quote(name));
	return hint(err, "paths go after '--'");
}
