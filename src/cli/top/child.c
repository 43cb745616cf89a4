#include "cli/top/child.h"

#include "session/util/process.h"
#include "session/util/units.h"

#include <signal.h>

#define OUTPUT_MAX (1 << 20)
#define REST_FACTOR 4

int64_t top_now(void)
{
	return clock_now(CLOCK_MONOTONIC) / 1000000;
}

static pid_t start(const char *project, const char *const *words, struct process process,
		   struct error *err)
{
	/* Found once, since an upgrade replaces the file. */
	static char *program;
	AUTO(strings) argv = { 0 };

	program = program ?: own_program();
	if (!program)
		return fail(err, errno, "cannot find the program 'session'");
	strings_add(&argv, program);
	strings_add(&argv, "-C");
	strings_add(&argv, project);
	while (*words)
		strings_add(&argv, *words++);
	process.argv = (const char *const *)argv.at;
	process.env = (const char *const *)environ;
	return process_start(&process, err);
}

/* Returns the end that the child writes to. */
static int open_pipe(struct child *child, struct error *err)
{
	int ends[2];

	child_release(child);
	if (pipe2(ends, O_CLOEXEC) < 0)
		return fail(err, errno, "cannot make a pipe");
	child->pipe = ends[0];
	child->started = top_now();
	return ends[1];
}

static pid_t adopt(struct child *child, pid_t pid)
{
	if (pid > 0)
		child->pid = pid;
	else
		close_fd(&child->pipe);
	return pid;
}

int child_start(struct child *child, const char *project, const char *const *words,
		struct error *err)
{
	AUTO_FD int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	AUTO_FD int out = open_pipe(child, err);

	if (out < 0)
		return out;
	return adopt(child,
		     start(project, words, PROCESS(.in = null, .out = out, .errors = out), err));
}

pid_t child_fork(struct child *child, struct error *err)
{
	AUTO_FD int out = open_pipe(child, err);
	pid_t pid;

	if (out < 0)
		return out;
	pid = fork();
	if (pid < 0)
		return adopt(child, fail(err, errno, "cannot start a process"));
	if (pid > 0)
		return adopt(child, pid);
	/* The handlers of ncurses would draw. */
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGTSTP, SIG_DFL);
	dup2(out, STDOUT_FILENO);
	dup2(out, STDERR_FILENO);
	return 0;
}

static void reap(struct child *child)
{
	close_fd(&child->pipe);
	child->status = process_wait(take(&child->pid));
	child->rest_until = top_now() + REST_FACTOR * (top_now() - child->started);
}

bool child_read(struct child *child)
{
	char block[65536];
	ssize_t len = TEMP_FAILURE_RETRY(read(child->pipe, block, sizeof(block)));

	if (len > 0)
		buffer_add(&child->output, block, len);
	child->is_cut = child->output.len > OUTPUT_MAX;
	if (len > 0 && !child->is_cut)
		return false;
	reap(child);
	return true;
}

void child_release(struct child *child)
{
	if (child->pid) {
		kill(child->pid, SIGKILL);
		reap(child);
	}
	buffer_release(&child->output);
	*child = (struct child){ 0 };
}

int run_in_foreground(const char *project, const char *const *words, struct error *err)
{
	/* Ctrl-C is for the command. Ctrl-Z stops us with it, and we must not draw afterwards. */
	static const int signals[] = { SIGINT, SIGQUIT, SIGTSTP };
	struct sigaction before[ARRAY_SIZE(signals)];
	int r;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i],
			  &(struct sigaction){ .sa_handler =
						       signals[i] == SIGTSTP ? SIG_DFL : SIG_IGN },
			  &before[i]);
	r = start(project, words, PROCESS(), err);
	if (r > 0)
		r = process_wait(r);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &before[i], NULL);
	return r;
}
