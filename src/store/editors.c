#include "session/store/editors.h"

#include "session/util/text.h"

#include <sys/file.h>

#define EDITOR_MARK "for-editor"

/* Those who ask share the lock, so they never take each other for its holder. */
bool mirror_is_in_use(const struct session *session, const char *name)
{
	AUTO_FREE char *path = path_join(SESSION_MIRRORS, name);
	AUTO_FD int fd = tree_open(session->dir, path, O_RDONLY);

	return fd >= 0 && lock_fd(fd, LOCK_SH | LOCK_NB) == -EWOULDBLOCK;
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

int session_mark_for_editor(const struct session *session, bool for_editor, struct error *err)
{
	int r = for_editor ? replace_file(session->dir, EDITOR_MARK, "", 0, VOLATILE)
			   : or_errno(unlinkat(session->dir, EDITOR_MARK, 0));

	return r < 0 && r != -ENOENT ? fail(err, -r, "cannot mark '%s'", session->name) : 0;
}

bool session_runs_for_editor(const struct session *session)
{
	return faccessat(session->dir, EDITOR_MARK, F_OK, 0) == 0 && session_is_running(session);
}
