/* A mount point that init has to make in the project would count as the agent's change. */
#include "session/run/run.h"

#include "session/util/text.h"

static void add_missing(struct strings *points, const struct view *view, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);
	struct version there;

	/* Over a deletion, taking the mount point away would bring back what was deleted. */
	for (size_t top = 0; top < view->len; top++)
		if (!*path || version_find(view->at[top], path, &there) < 0 || there.mode)
			return;
	strings_add(points, path);
	add_missing(points, view, parent);
}

void launch_note_points(struct launch *launch, const struct mounts *mounts)
{
	const struct tree *tree = session_tree(&launch->session, "project");
	AUTO(error) left_to_init = { 0 };
	AUTO(view) view = { 0 };

	list_each (mount, mounts) {
		const char *path = tree ? path_within(mount->target, tree->path) : NULL;

		if (!path || !mount_is_bind(mount))
			continue;
		if (!view.len &&
		    stack_view(launch->session.project, &tree->own, &view, &left_to_init) < 0)
			return;
		add_missing(&launch->points, &view, path);
	}
	strings_sort(&launch->points);
}

void launch_clear_points(struct launch *launch)
{
	const struct tree *tree = session_tree(&launch->session, "project");

	list_each_reverse (point, &launch->points) {
		AUTO_FREE char *path = path_join(tree->own.at[0].text, *point);
		AUTO_FD int parent = tree_open_parent(launch->session.project->layers, path);
		struct stat st;

		if (tree_stat(parent, path_name(path), &st) < 0)
			continue;
		if (S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size == 0))
			tree_unlink(parent, path_name(path),
				    S_ISDIR(st.st_mode) ? AT_REMOVEDIR : 0);
	}
}
