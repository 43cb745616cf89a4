#include "session/run/detach.h"

#include "session/sandbox/terminal.h"
#include "session/util/process.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#define FAILURE_MARK "failed"

/* Returns what fork() does. The parent gets its end of the pipe in `report`. */
static pid_t fork_with_pipe(struct detachment *detachment, int *report, struct error *err)
{
	int ends[2];
	pid_t child;

	signal(SIGCHLD, SIG_DFL);
	if (pipe2(ends, O_CLOEXEC) < 0 || (child = fork()) < 0)
		return fail(err, errno, "cannot go into the background");
	close(ends[child != 0]);
	if (child == 0)
		detachment->parent = ends[1];
	else
		*report = ends[0];
	return child;
}

/* The status that the child has sent, or else the one that it has ended with. */
static int read_report(int report, pid_t child)
{
	unsigned char status;

	return TEMP_FAILURE_RETRY(read(report, &status, 1)) > 0 ? status : process_wait(child);
}

int detach_begin(struct detachment *detachment, int *status, struct error *err)
{
	AUTO_FD int report = -1;
	pid_t child = fork_with_pipe(detachment, &report, err);

	if (child == 0)
		close_other_fds(&detachment->parent, 1);
	if (child <= 0)
		return child;
	*status = read_report(report, child);
	return 1;
}

/* In our process group, the child has the terminal's signals already, but for a hang-up. */
static void pass_on(const struct signalfd_siginfo *info, pid_t child)
{
	int number = (int)info->ssi_signo;

	if ((pid_t)info->ssi_pid != child &&
	    (info->ssi_code != SI_KERNEL || number == SIGHUP || number == SIGCONT))
		kill(child, number);
}

static int stand_in(pid_t child, int report, int signals)
{
	struct pollfd events[] = { { report, POLLIN, 0 }, { signals, POLLIN, 0 } };
	struct signalfd_siginfo info;
	int status;

	for (;;) {
		poll(events, ARRAY_SIZE(events), -1);
		if (events[0].revents & POLLIN)
			return read_report(report, child);
		if (events[0].revents)
			events[0].fd = -1;
		while (read(signals, &info, sizeof(info)) > 0)
			if (info.ssi_signo != SIGCHLD)
				pass_on(&info, child);
		if (waitpid(child, &status, WNOHANG | WUNTRACED) != child)
			continue;
		if (WIFSTOPPED(status)) {
			stop_with(getpid(), WSTOPSIG(status));
			continue;
		}
		/* A shell leaves its loop only if the job has died of Ctrl-C. */
		if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
			stop_with(getpid(), SIGINT);
		return shell_status(status);
	}
}

int detach_prepare(struct detachment *detachment, int *status, struct error *err)
{
	AUTO_FD int report = -1, signals = -1;
	pid_t child, parent = getpid();
	sigset_t all, before;

	sigfillset(&all);
	signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
	if (signals < 0)
		return fail(err, errno, "cannot catch signals");
	sigprocmask(SIG_BLOCK, &all, &before);
	child = fork_with_pipe(detachment, &report, err);
	if (child > 0) {
		*status = stand_in(child, report, signals);
		return 1;
	}
	if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
		_exit(EXIT_FAILED);
	if (child == 0)
		sigaddset(&before, SIGHUP);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return child;
}

void detach_heed_hang_up(void)
{
	sigset_t hang_up;

	sigemptyset(&hang_up);
	sigaddset(&hang_up, SIGHUP);
	sigprocmask(SIG_UNBLOCK, &hang_up, NULL);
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

void detach_give_streams(const struct detachment *detachment, int streams[3])
{
	streams[STDIN_FILENO] = detachment->null;
	streams[STDOUT_FILENO] = streams[STDERR_FILENO] = detachment->log;
}

void detach_continue_parent(const struct detachment *detachment)
{
	if (detachment->parent >= 0)
		kill(getppid(), SIGCONT);
}

/* Until now we were in the terminal's process group, so that Ctrl-C could end a long freeze. */
void detach_finish(struct detachment *detachment, int status)
{
	int log = detachment->log >= 0 ? detachment->log : detachment->null;

	fflush(stdout);
	setsid();
	prctl(PR_SET_PDEATHSIG, 0);
	dup2(detachment->null, STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	detach_continue_parent(detachment);
	write_all(detachment->parent, &(unsigned char){ status }, 1);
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
