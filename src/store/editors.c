#include "session/store/editors.h"

#include "session/fs/view.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/file.h>

#define EDITOR_MARK "for-editor"

static int open_in_mirror(const struct session *session, const char *name, const char *entry)
{
	AUTO_FREE char *path = format(SESSION_MIRRORS "/%s/%s", name, entry);

	return tree_open(session->dir, path, O_RDONLY);
}

/* Those who ask share the lock, so they never take each other for its holder. */
static int try_lock_mirror(const struct session *session, const char *name)
{
	AUTO_FD int fd = open_in_mirror(session, name, MIRROR_RECORD);

	return fd < 0 ? fd : lock_fd(fd, LOCK_SH | LOCK_NB);
}

bool mirror_is_abandoned(const struct session *session, const char *name)
{
	return try_lock_mirror(session, name) == 0;
}

struct late_saves {
	int64_t since;
	struct strings *paths;
};

static int add_if_late(const char *path, UNUSED const struct version *old,
		       const struct version *new, void *context)
{
	struct late_saves *late = context;

	if (S_ISREG(new->mode) && new->ctime >= late->since)
		strings_add(late->paths, path);
	return 0;
}

void mirror_list_late_saves(const struct session *session, const char *name, struct strings *paths)
{
	AUTO_FD int record = open_in_mirror(session, name, MIRROR_RECORD);
	AUTO_FD int files = open_in_mirror(session, name, MIRROR_FILES);
	struct late_saves late = { .paths = paths };
	AUTO(error) unreadable = { 0 };
	AUTO(view) view = { 0 };
	struct stat st;

	if (files < 0 || fstat(record, &st) < 0)
		return;
	late.since = to_nanoseconds(st.st_mtim);
	*list_push(&view) = files;
	if (view_compare(&(struct view){ 0 }, &view,
			 &(struct view_visitor){ NULL, add_if_late, &late }, &unreadable) < 0)
		strings_add(paths, ".");
}

bool session_has_late_saves(const struct session *session)
{
	AUTO(strings) names = { 0 }, paths = { 0 };

	tree_list_path(session->dir, SESSION_MIRRORS, &names);
	list_each (name, &names)
		if (mirror_is_abandoned(session, *name))
			mirror_list_late_saves(session, *name, &paths);
	return paths.len > 0;
}

bool session_is_open(const struct session *session)
{
	AUTO(strings) names = { 0 };

	tree_list_path(session->dir, SESSION_MIRRORS, &names);
	list_each (name, &names)
		if (try_lock_mirror(session, *name) == -EWOULDBLOCK)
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
