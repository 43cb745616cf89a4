#include "session/util/process.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static struct rlimit users_limit;

void raise_file_limit(void)
{
	if (getrlimit(RLIMIT_NOFILE, &users_limit) == 0)
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ users_limit.rlim_max, users_limit.rlim_max });
}

void restore_file_limit(void)
{
	if (users_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &users_limit);
}

static int no_such_program(const char *name, struct error *err)
{
	if (strchr(name, '/') && access(name, X_OK) < 0)
		return fail(err, errno, "cannot run '%s'", quote(name));
	return refuse(err, ENOENT, "cannot run '%s': there is no such program outside the project",
		      quote(name));
}

pid_t process_start(const struct process *process, struct error *err)
{
	const int streams[] = { process->in, process->out, process->errors };
	AUTO_FREE char *program = host_program(process->argv[0]);
	AUTO(strings) env = { 0 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t ours, blocked, all;
	pid_t pid;
	int code;

	if (!program)
		return no_such_program(process->argv[0], err);
	if (!process->env)
		host_environment(&env);

	sigprocmask(SIG_BLOCK, NULL, &ours);
	sigemptyset(&blocked);
	if (process->is_helper && sigismember(&ours, SIGHUP))
		sigaddset(&blocked, SIGHUP);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawnattr_setsigmask(&attributes, &blocked);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		if (streams[i] >= 0)
			posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	if (process->cwd)
		posix_spawn_file_actions_addchdir_np(&actions, process->cwd);
	code = posix_spawn(&pid, program, &actions, &attributes, (char **)process->argv,
			   (char **)process->env ?: env.at);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (code)
		return fail(err, code, "cannot run '%s'", quote(process->argv[0]));
	if (users_limit.rlim_max)
		prlimit(pid, RLIMIT_NOFILE, &users_limit, NULL);
	return pid;
}

int shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int process_wait(pid_t pid)
{
	int status;
	int r = or_errno(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));

	return r < 0 ? r : shell_status(status);
}

int memory_file(const void *bytes, size_t len)
{
	AUTO_FD int fd = or_errno(memfd_create("session", MFD_CLOEXEC));
	int r = fd < 0 ? fd : write_all(fd, bytes, len);

	if (r < 0)
		return r;
	r = or_errno(lseek(fd, 0, SEEK_SET));
	return r < 0 ? r : take_fd(&fd);
}

static int read_back(int fd, struct buffer *out)
{
	if (!out)
		return 0;
	return lseek(fd, 0, SEEK_SET) < 0 ? or_errno(-1) : read_all(fd, SIZE_MAX, out);
}

/* Files in memory stand in for pipes: neither side can block the other. */
int process_run(const struct process *process, const struct buffer *input, struct buffer *output,
		struct buffer *errors, struct error *err)
{
	AUTO_FD int in = input ? memory_file(input->data, input->len) : memory_file("", 0);
	AUTO_FD int out = memory_file("", 0);
	AUTO_FD int complaints = memory_file("", 0);
	struct process child = *process;
	int status, r;
	pid_t pid;

	if (in < 0 || out < 0 || complaints < 0)
		return fail(err, errno, "cannot run '%s'", quote(process->argv[0]));
	child.in = process->in >= 0 ? process->in : in;
	child.out = output ? out : process->out;
	child.errors = errors ? complaints : process->errors;
	child.is_helper = output || errors;
	pid = process_start(&child, err);
	if (pid < 0)
		return pid;
	status = process_wait(pid);
	if (status < 0)
		return fail(err, -status, "cannot read what '%s' wrote", quote(process->argv[0]));
	r = read_back(out, output);
	if (r < 0)
		return fail(err, -r, "cannot read what '%s' wrote", quote(process->argv[0]));
	r = read_back(complaints, errors);
	if (r < 0)
		return fail(err, -r, "cannot read what '%s' wrote", quote(process->argv[0]));
	return status;
}

void close_other_fds(const int *keep, size_t count)
{
	for (unsigned int first = 3;;) {
		unsigned int next = ~0U;

		for (size_t i = 0; i < count; i++)
			if (keep[i] >= (int)first && (unsigned int)keep[i] < next)
				next = keep[i];
		if (next > first)
			close_range(first, next - 1, 0);
		if (next == ~0U)
			return;
		first = next + 1;
	}
}

char *own_program(void)
{
	return realpath("/proc/self/exe", NULL);
}

static const char *absolute_variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value == '/' ? value : NULL;
}

const char *home_directory(void)
{
	return absolute_variable("HOME");
}

char *xdg_path(const char *variable, const char *fallback, const char *name)
{
	const char *dir = absolute_variable(variable), *home = home_directory();

	if (dir)
		return path_join(dir, name);
	return home ? format("%s/%s/%s", home, fallback, name) : NULL;
}

/* The kernel lays out the arguments, the environment and the program's path in a row. */
void forget_arguments_and_environment(const char *title)
{
	char *start = program_invocation_name;
	uintptr_t end = getauxval(AT_EXECFN);
	size_t size = end > (uintptr_t)start ? end - (uintptr_t)start : 0;

	clearenv();
	explicit_bzero(start, size);
	if (size > strlen(title))
		memcpy(start, title, strlen(title) + 1);
	prctl(PR_SET_NAME, title);
}
