#include "sandbox/mount/blanks.h"

#include "session/util/text.h"

static bool has_file(const char *layer, const char *path)
{
	AUTO_FD int dir = open(layer, O_PATH | O_CLOEXEC);
	struct stat st;

	return tree_stat(dir, path, &st) == 0 && S_ISREG(st.st_mode);
}

static bool is_file_below(const struct mount *tree, const char *path)
{
	for (size_t i = 1; i < tree->layers.len; i++)
		if (has_file(tree->layers.at[i], path))
			return true;
	return has_file(tree->source, path);
}

/* A prepared mount may be the clone of a mask. */
static bool may_mask(const struct mount *mount)
{
	return mount->kind == MOUNT_HIDE || mount->kind == MOUNT_FILE || mount->prepared >= 0;
}

void blanks_find(const struct mount *tree, const struct mounts *mounts, struct strings *paths)
{
	/* No other kind of mount shows the host's own files and takes writes to a layer. */
	if (tree->kind != MOUNT_TREE || !tree->disposable)
		return;
	list_each (mount, mounts) {
		const char *below = path_within(mount->target, tree->target);

		if (below && may_mask(mount) && is_file_below(tree, below))
			strings_add(paths, below);
	}
	strings_sort(paths);
}

int blanks_make(int layer, const struct strings *paths)
{
	list_each (path, paths) {
		int r;

		for (const char *end = *path; (end = strchr(end + 1, '/'));) {
			AUTO_FREE char *dir = xstrndup(*path, end - *path);

			if (mkdirat(layer, dir, 0755) < 0 && errno != EEXIST)
				return or_errno(-1);
		}
		r = create_file(layer, *path, "", 0);
		if (r < 0)
			return r;
	}
	return 0;
}

void blanks_insert(const struct mount *tree, int layer, struct strings *layers)
{
	strings_add(layers, tree->layers.at[0]);
	strings_add(layers, fd_path(layer).text);
	for (size_t i = 1; i < tree->layers.len; i++)
		strings_add(layers, tree->layers.at[i]);
}
