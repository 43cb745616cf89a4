#include "session/ops/packages.h"

#include "session/config/debian.h"
#include "session/sandbox/writable-system.h"

static int find(const struct session *session, const char *path, struct version *version)
{
	const struct tree *tree = session_tree(session, SYSTEM_TREE);
	AUTO(error) unreadable = { 0 };
	AUTO(view) layers = { 0 };
	int r = tree ? stack_view(session->project, &tree->own, &layers, &unreadable) : -ENOENT;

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
