#include "cli/view/pathspec.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <fnmatch.h>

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

void pathspec_expand(const struct strings *given, const struct changeset *changeset,
		     const struct history *history, struct strings *paths,
		     struct strings *unmatched)
{
	list_each (path, given) {
		const char *inside = path_within(*path, changeset->project->path);

		strings_add(paths, *path);
		if (!select_paths(*path, changeset, history, paths))
			strings_adopt(unmatched, format("no change matches '%s'",
							quote(inside && *inside ? inside : *path)));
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
