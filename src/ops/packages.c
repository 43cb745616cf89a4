#include "session/ops/packages.h"

#include "session/config/debian.h"
#include "session/fs/entry.h"
#include "session/sandbox/writable-system.h"

static int view_system(const struct session *session, struct view *layers)
{
	const struct tree *tree = session_tree(session, SYSTEM_TREE);
	AUTO(error) unreadable = { 0 };

	return tree ? stack_view(session->project, &tree->own, layers, &unreadable) : -ENOENT;
}

static int find(const struct session *session, const char *path, struct version *version)
{
	AUTO(view) layers = { 0 };
	int r = view_system(session, &layers);

	if (r < 0)
		return r;
	r = view_find(&layers, path, version);
	if (r < 0)
		return r;
	return S_ISREG(version->mode) ? 0 : -ENOENT;
}

static int read_list(const struct session *session, const char *path, struct buffer *text)
{
	struct version version;
	int r = find(session, path, &version);

	return r < 0 ? r : version_read(&version, DPKG_STATUS_LIMIT, text);
}

bool session_has_system(const struct session *session)
{
	struct version version;

	return find(session, SYSTEM_HOST_STATUS, &version) == 0;
}

size_t session_system_changes(const struct session *session)
{
	AUTO(view) layers = { 0 };

	/* If the first `sudo` failed, the tree has only what that attempt left. */
	if (!session_has_system(session) || view_system(session, &layers) < 0)
		return 0;
	return writable_system_count_changes(&layers);
}

int system_copy_upper(struct project *project, const struct tree *tree, struct stack *stack,
		      struct error *err)
{
	int from = tree_open_upper(project, tree, err), to, r;
	struct id copy;

	if (from < 0)
		return from;
	to = layer_create(project, S_IRWXU, &copy, err);
	if (to < 0)
		return to;
	r = entries_duplicate(from, to);
	if (r < 0)
		return fail(err, -r, "cannot copy the session's system");
	stack_push(stack, copy);
	return 0;
}

/* They cannot share the upper layer: the earlier session may write to it, if only after an undo. */
int session_inherit_system(struct session *session, const struct session *earlier,
			   struct error *err)
{
	const struct tree *original = session_tree(earlier, SYSTEM_TREE);
	struct tree *tree;

	if (!original)
		return 0;
	tree = list_push(&session->now.trees);
	*tree = tree_copy(original);
	stack_remove(&tree->own, tree_upper(original));
	return system_copy_upper(session->project, original, &tree->own, err);
}

void session_packages(const struct session *session, struct strings *names)
{
	AUTO(buffer) old = { 0 };
	AUTO(buffer) new = { 0 };
	AUTO(buffer) states = { 0 };

	if (read_list(session, &DPKG_STATUS[1], &new) < 0 ||
	    read_list(session, SYSTEM_HOST_STATUS, &old) < 0)
		return;
	read_list(session, &APT_STATES[1], &states);
	dpkg_added(buffer_text(&old), buffer_text(&new), buffer_text(&states), names);
}
