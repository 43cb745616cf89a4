/*
 * The run lock tells whether a session runs. It is a write lock on a file in the session's
 * directory, so the kernel drops it when the last process ends. After the run, that file holds the
 * command's exit status, and after it STOPPED_MARK if the user ended the command. Only the first
 * line counts.
 */
#include "session/store/session.h"

#include "session/util/text.h"

#define RUN_LOCK_FILE "claim"
#define STOPPED_MARK " stopped"

static int set_lock(int fd, short type)
{
	return or_errno(
		TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &(struct flock){ .l_type = type })));
}

static bool is_locked(int dir, const char *path)
{
	AUTO_FD int fd = tree_open(dir, path, O_RDONLY);
	struct flock probe = { .l_type = F_RDLCK };

	return fd >= 0 && fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

bool session_is_running(const struct session *session)
{
	return is_locked(session->dir, RUN_LOCK_FILE);
}

bool session_name_is_running(const struct project *project, const char *name)
{
	AUTO_FREE char *path = path_join(name, RUN_LOCK_FILE);

	return is_locked(project->sessions, path);
}

int session_refuse_running(const char *name, const char *action, struct error *err)
{
	refuse(err, EBUSY, "'%s' is running, and %s needs it stopped", name, action);
	return hint(err, "'session stop %s' ends it; 'session wait %s' lets it finish", name, name);
}

int session_require_stopped(const struct session *session, const char *action, struct error *err)
{
	return session_is_running(session) ? session_refuse_running(session->name, action, err) : 0;
}

static int take_lock(struct session *session, bool clear_status)
{
	int r;

	session->run_lock = tree_open(session->dir, RUN_LOCK_FILE, O_RDWR | O_CREAT);
	if (session->run_lock < 0)
		return session->run_lock;
	r = set_lock(session->run_lock, F_WRLCK);
	if (r < 0 || !clear_status)
		return r;
	/* Write a blank line, because truncating makes ext4 write the file out on close. */
	return or_errno(pwrite(session->run_lock, "\n", 1, 0));
}

int session_lock_run(struct session *session, struct error *err)
{
	bool resumed = session_exists(session->project, session->name);
	int r;

	if (resumed && session_is_running(session))
		return session_refuse_running(session->name, "resuming it", err);
	r = take_lock(session, resumed);
	if (r < 0)
		return fail(err, -r, "cannot lock the session '%s'", session->name);
	session->status = -1;
	session->written = write_epoch_begin();
	/* Files that were safe are about to be written to, and the disk must know that first. */
	return session_save(session, resumed ? DURABLE : VOLATILE, err);
}

/* Overlayfs leaves a directory of mode 000 in each, which would trip du and backups. */
static void drop_work_directories(const struct session *session)
{
	AUTO(strings) names = { 0 };

	tree_list_path(session->dir, "", &names);
	list_each (name, &names)
		if (has_suffix(*name, WORK_SUFFIX))
			project_dispose(session->project, session->dir, *name);
}

void session_unlock_run(struct session *session)
{
	if (session->run_lock < 0)
		return;
	drop_work_directories(session);
	set_lock(session->run_lock, F_UNLCK);
	close_fd(&session->run_lock);
}

void session_finish(struct session *session, struct ending ending)
{
	AUTO_FREE char *line =
		format("%d%s\n", ending.status, ending.stopped_by_user ? STOPPED_MARK : "");

	if (ending.status >= 0 && pwrite(session->run_lock, line, strlen(line), 0) > 0)
		session->status = ending.status;
	session_unlock_run(session);
}

struct ending session_last_ending(const struct session *session)
{
	AUTO(buffer) text = { 0 };
	char *rest;
	int status;

	if (read_file(session->dir, RUN_LOCK_FILE, 16, &text) < 0 ||
	    !strspn(text.data, "0123456789"))
		return (struct ending){ .status = -1 };
	status = (int)strtol(text.data, &rest, 10);
	return (struct ending){ status, skip_prefix(rest, STOPPED_MARK) != NULL };
}

bool session_has_failed(const struct session *session)
{
	return session_last_ending(session).status &&
	       faccessat(session->dir, RUN_LOCK_FILE, F_OK, 0) == 0;
}

int session_wait(const struct session *session, struct error *err)
{
	AUTO_FD int fd = tree_open(session->dir, RUN_LOCK_FILE, O_RDONLY);
	int r = fd < 0 ? fd : set_lock(fd, F_RDLCK);

	return r < 0 && r != -ENOENT ? fail(err, -r, "cannot wait for '%s'", session->name) : 0;
}
