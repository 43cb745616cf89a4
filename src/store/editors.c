#include "session/store/editors.h"

#include "session/util/text.h"

#include <sys/file.h>

#define EDITOR_MARK "for-editor"

/* Those who ask share the lock, so they never take each other for its holder. */
static bool is_locked(const struct session *session, const char *path)
{
	AUTO_FD int fd = tree_open(session->dir, path, O_RDONLY);

	return fd >= 0 && lock_fd(fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;
}

bool mirror_is_in_use(const struct session *session, const char *name)
{
	AUTO_FREE char *path = path_join(SESSION_MIRRORS, name);

	return is_locked(session, path);
}

bool session_is_open(const struct session *session)
{
	AUTO(strings) names = { 0 };

	tree_list_path(session->dir, SESSION_MIRRORS, &names);
	list_each (name, &names)
		if (mirror_is_in_use(session, *name))
			return true;
	return false;
}

int session_mark_for_editor(const struct session *session)
{
	AUTO_FD int fd = tree_open(session->dir, EDITOR_MARK, O_RDONLY | O_CREAT);
	int r = fd < 0 ? fd : lock_fd(fd, LOCK_EX);

	return r < 0 ? r : take_fd(&fd);
}

bool session_runs_for_editor(const struct session *session)
{
	return is_locked(session, EDITOR_MARK);
}
