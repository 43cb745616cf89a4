/*
 * usage: fault fail|full|kill|list|run N [SCRIPT] -- COMMAND...
 *
 * Runs a command, and counts the system calls by which it and its children change a filesystem.
 * At the Nth, "fail" makes that one fail, "full" makes it and all later ones that need space fail,
 * "kill" kills the command and all that it started, and "run" first lets a shell run SCRIPT.
 * "list" prints each call. Exits as the command does, or with 77 if it made fewer than N.
 *
 * Calls inside a sandbox are the agent's, and those of a process that has left the session are
 * background work. Neither counts, unless FAULT_BACKGROUND is set, which counts only the latter.
 */
#include "session/util/list.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/openat2.h>
#include <linux/ptrace.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#define NEVER_REACHED 77
#define NONE (-1)

/* Which arguments hold the descriptor and the name that a call changes, and the open flags. */
static const struct call {
	const char *name;
	int fd, path, flags;
	bool needs_space;
} calls[] = {
	{ "open", NONE, 0, 1, true },	     { "openat", 0, 1, 2, true },
	{ "openat2", 0, 1, 2, true },	     { "write", 0, NONE, NONE, true },
	{ "pwrite64", 0, NONE, NONE, true }, { "sendfile", 0, NONE, NONE, true },
	{ "ftruncate", 0, NONE, NONE },	     { "mkdir", NONE, 0, NONE, true },
	{ "mkdirat", 0, 1, NONE, true },     { "mknodat", 0, 1, NONE, true },
	{ "symlinkat", 1, 2, NONE, true },   { "link", NONE, 1, NONE, true },
	{ "linkat", 2, 3, NONE, true },	     { "rename", NONE, 1, NONE },
	{ "renameat", 2, 3, NONE },	     { "renameat2", 2, 3, NONE },
	{ "unlink", NONE, 0, NONE },	     { "unlinkat", 0, 1, NONE },
	{ "rmdir", NONE, 0, NONE },	     { "chmod", NONE, 0, NONE },
	{ "fchmod", 0, NONE, NONE },	     { "fchmodat", 0, 1, NONE },
	{ "fchown", 0, NONE, NONE },	     { "fsetxattr", 0, NONE, NONE, true },
	{ "utimensat", 0, 1, NONE },	     { "fsync", 0, NONE, NONE },
	{ "fdatasync", 0, NONE, NONE },	     { "syncfs", 0, NONE, NONE },
};

static struct {
	const char *mode, *script;
	long wanted, seen;
	bool background;
	pid_t command;
	LIST(pid_t) tracees;
} run;

static long trace(long request, pid_t pid, unsigned long address, void *data)
{
	return syscall(SYS_ptrace, request, pid, address, data);
}

static void peek(pid_t pid, uint64_t address, void *out, size_t len)
{
	AUTO_FREE char *path = format("/proc/%d/mem", pid);
	AUTO_FD int memory = open(path, O_RDONLY);

	if (pread(memory, out, len, (off_t)address) <= 0)
		memset(out, 0, len);
}

static char *read_link(pid_t pid, const char *name)
{
	AUTO_FREE char *path = format("/proc/%d/%s", pid, name);
	char target[PATH_MAX];
	ssize_t len = readlink(path, target, sizeof(target));

	return xstrndup(target, len < 0 ? 0 : len);
}

static bool is_counted(pid_t pid)
{
	AUTO_FREE char *ours = read_link(getpid(), "ns/mnt");
	AUTO_FREE char *theirs = read_link(pid, "ns/mnt");

	return streq(ours, theirs) && (getsid(pid) != getsid(0)) == run.background;
}

/* The path that a call changes, or NULL if it changes none. */
static char *changed_path(pid_t pid, const struct call *call, const uint64_t *args)
{
	bool at_cwd = call->fd == NONE || (int)args[call->fd] == AT_FDCWD;
	AUTO_FREE char *link = at_cwd ? xstrdup("cwd") : format("fd/%d", (int)args[call->fd]);
	AUTO_FREE char *dir = read_link(pid, link);
	AUTO_FREE char *path = NULL;
	char name[PATH_MAX] = "";
	uint64_t flags = call->flags == NONE ? O_CREAT : args[call->flags];

	if (streq(call->name, "openat2"))
		peek(pid, flags, &flags, sizeof(flags));
	if (call->path != NONE)
		peek(pid, args[call->path], name, sizeof(name) - 1);
	path = *name == '/' ? xstrdup(name) : path_join(dir, name);
	if (!(flags & O_CREAT) || *path != '/' || skip_prefix(path, "/dev/") ||
	    skip_prefix(path, "/memfd:") ||
	    (skip_prefix(path, "/proc/") && !skip_prefix(path, "/proc/self/fd/")) ||
	    (call->path == NONE && args[call->fd] <= STDERR_FILENO))
		return NULL;
	return take(&path);
}

static void make_fail(pid_t pid, int code)
{
	struct user_regs_struct registers;
	struct iovec vector = { &registers, sizeof(registers) };

	trace(PTRACE_GETREGSET, pid, 1, &vector);
#if defined(__x86_64__)
	registers.orig_rax = -1;
	registers.rax = -code;
#elif defined(__aarch64__)
	trace(PTRACE_SETREGSET, pid, 0x404, &(struct iovec){ &(int){ -1 }, sizeof(int) });
	registers.regs[0] = -code;
#else
#error "no way to fail a system call on this architecture"
#endif
	trace(PTRACE_SETREGSET, pid, 1, &vector);
}

/* A fault in the background spares the command, which may not have exited yet. */
static void strike(pid_t pid)
{
	if (pid && !(run.background && pid == run.command))
		kill(pid, SIGKILL);
}

static void intervene(pid_t pid, const struct call *call, const char *path)
{
	run.seen++;
	if (streq(run.mode, "list"))
		printf("%s %s\n", call->name, path);
	else if (streq(run.mode, "full") && run.seen >= run.wanted && call->needs_space)
		make_fail(pid, ENOSPC);
	if (run.seen != run.wanted)
		return;
	if (streq(run.mode, "fail"))
		make_fail(pid, EIO);
	if (streq(run.mode, "run") && system(run.script) != 0)
		fprintf(stderr, "fault: the script failed\n");
	if (streq(run.mode, "kill"))
		list_each (tracee, &run.tracees)
			strike(*tracee);
}

static void inspect(pid_t pid)
{
	struct ptrace_syscall_info info;
	AUTO_FREE char *path = NULL;
	const struct call *call;

	if (trace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info) < 0 || !is_counted(pid))
		return;
	call = &calls[info.seccomp.ret_data];
	path = changed_path(pid, call, (const uint64_t *)info.seccomp.args);
	if (path)
		intervene(pid, call, path);
}

static void start(char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	/* LeakSanitizer needs ptrace for itself. */
	setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		seccomp_rule_add(filter, SCMP_ACT_TRACE(i),
				 seccomp_syscall_resolve_name(calls[i].name), 0);
	trace(PTRACE_TRACEME, 0, 0, NULL);
	raise(SIGSTOP);
	if (seccomp_load(filter) == 0)
		execvp(argv[0], argv);
	_exit(127);
}

/* Returns whether it was known. A process that has ended is forgotten, as its id may be reused. */
static bool note_tracee(pid_t pid, bool alive)
{
	list_each (tracee, &run.tracees) {
		if (*tracee == pid) {
			*tracee = alive ? pid : 0;
			return true;
		}
	}
	if (alive)
		*list_push(&run.tracees) = pid;
	return false;
}

static int follow(void)
{
	const long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK |
			     PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
	int status, result = 0;

	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
		bool known = note_tracee(pid, WIFSTOPPED(status));
		long signal = known && !(status >> 16) ? WSTOPSIG(status) : 0;

		if (!WIFSTOPPED(status)) {
			result = pid == run.command ? shell_status(status) : result;
			continue;
		}
		if (!known)
			trace(PTRACE_SETOPTIONS, pid, 0, (void *)options);
		if (streq(run.mode, "kill") && run.seen >= run.wanted)
			strike(pid);
		else if (status >> 16 == PTRACE_EVENT_SECCOMP)
			inspect(pid);
		trace(PTRACE_CONT, pid, 0, (void *)signal);
	}
	return result;
}

int main(int argc, char **argv)
{
	int first = 3, status;

	while (first < argc && !streq(argv[first], "--"))
		run.script = argv[first++];
	if (++first >= argc) {
		fputs("usage: fault fail|full|kill|list|run N [SCRIPT] -- COMMAND...\n", stderr);
		return 2;
	}
	run.mode = argv[1];
	run.wanted = strtol(argv[2], NULL, 10);
	run.background = getenv("FAULT_BACKGROUND");
	run.command = fork();
	if (run.command == 0)
		start(argv + first);
	status = follow();
	return run.seen < run.wanted ? NEVER_REACHED : status;
}
