#include "session/run/detach.h"

#include "session/util/process.h"

#include <signal.h>
#include <stdio.h>
#include <sys/file.h>

#define FAILURE_MARK "failed"

int detach_begin(struct detachment *detachment, int *status, struct error *err)
{
	int ends[2];
	pid_t child;
	char byte;

	signal(SIGCHLD, SIG_DFL);
	if (pipe2(ends, O_CLOEXEC) < 0 || (child = fork()) < 0)
		return fail(err, errno, "cannot go into the background");
	if (child == 0) {
		detachment->parent = ends[1];
		close_other_fds(&detachment->parent, 1);
		return 0;
	}
	close(ends[1]);
	*status = TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) > 0 ? 0 : process_wait(child);
	close(ends[0]);
	return 1;
}

int detach_open_log(struct detachment *detachment, const struct session *session, struct error *err)
{
	detachment->null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	detachment->log =
		openat(session->dir, OUTPUT_LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	/* Apart from the log's descriptor, which hooks inherit. */
	detachment->lock = openat(session->dir, OUTPUT_LOG, O_RDONLY | O_CLOEXEC);
	if (detachment->null < 0 || detachment->log < 0 || lock_fd(detachment->lock, LOCK_SH) < 0)
		return fail(err, errno, "cannot open the log of '%s'", session->name);
	return 0;
}

/* Until now we were in the terminal's process group, so that Ctrl-C could end a long freeze. */
void detach_finish(struct detachment *detachment)
{
	fflush(stdout);
	setsid();
	dup2(detachment->null, STDIN_FILENO);
	dup2(detachment->log, STDOUT_FILENO);
	dup2(detachment->log, STDERR_FILENO);
	write_all(detachment->parent, "", 1);
	close_fd(&detachment->parent);
}

/* The lock is given up again at once. */
static int lock_log(const struct session *session, int flags)
{
	AUTO_FD int log = tree_open_file(session->dir, OUTPUT_LOG);

	return log < 0 ? log : lock_fd(log, LOCK_EX | flags);
}

bool detach_is_at_work(const struct session *session)
{
	return lock_log(session, LOCK_NB) == -EWOULDBLOCK;
}

void detach_wait(const struct session *session)
{
	lock_log(session, 0);
}

void detach_set_failed(const struct session *session, bool failed)
{
	if (failed)
		replace_file(session->dir, FAILURE_MARK, "", 0, VOLATILE);
	else
		unlinkat(session->dir, FAILURE_MARK, 0);
}

bool detach_has_failed(const struct session *session)
{
	return faccessat(session->dir, FAILURE_MARK, F_OK, 0) == 0;
}
