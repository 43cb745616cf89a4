#include "run/mountpoints.h"

#include "session/util/text.h"

static void add_missing(struct strings *paths, const struct view *view, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);
	struct version there;

	/* A whiteout counts as present: removing a mount point in its place would undo a deletion.
	 */
	for (size_t top = 0; top < view->len; top++)
		if (!*path || version_find(view->at[top], path, &there) < 0 || there.mode)
			return;
	strings_add(paths, path);
	add_missing(paths, view, parent);
}

void mountpoints_find(struct strings *paths, const struct session *session,
		      const struct mounts *mounts)
{
	const struct tree *tree = session_tree(session, "project");
	AUTO(error) left_to_init = { 0 };
	AUTO(view) view = { 0 };

	list_each (mount, mounts) {
		const char *path = tree ? path_within(mount->target, tree->path) : NULL;

		if (!path || !mount_is_bind(mount))
			continue;
		if (!view.len && stack_view(session->project, &tree->own, &view, &left_to_init) < 0)
			return;
		add_missing(paths, &view, path);
	}
	strings_sort(paths);
}

void mountpoints_remove(const struct strings *paths, const struct session *session)
{
	const struct tree *tree = session_tree(session, "project");

	list_each_reverse (mountpoint, paths) {
		AUTO_FREE char *path = path_join(tree_upper(tree).text, *mountpoint);
		AUTO_FD int parent = tree_open_parent(session->project->layers, path);
		struct stat st;

		if (tree_stat(parent, path_name(path), &st) < 0)
			continue;
		if (S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size == 0))
			tree_unlink(parent, path_name(path),
				    S_ISDIR(st.st_mode) ? AT_REMOVEDIR : 0);
	}
}
