#include "session/fs/owner.h"

#include "session/util/io.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define STACK_SIZE (64 << 10)

/* The child runs on a stack that AddressSanitizer knows nothing of. */
#define IN_CHILD __attribute__((no_sanitize("address")))

struct request {
	long number;
	const long *args;
	char uid_map[32], gid_map[32];
	int result;
};

IN_CHILD static int call(long number, const long *args)
{
	long result = syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);

	return result < 0 ? -errno : (int)result;
}

IN_CHILD static bool configure(const char *path, const char *text)
{
	long fd = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && syscall(SYS_write, fd, text, strlen(text)) > 0;

	if (fd >= 0)
		syscall(SYS_close, fd);
	return written;
}

IN_CHILD static int serve(void *pointer)
{
	struct request *request = pointer;

	if (configure("/proc/self/setgroups", "deny") &&
	    configure("/proc/self/uid_map", request->uid_map) &&
	    configure("/proc/self/gid_map", request->gid_map))
		request->result = call(request->number, request->args);
	return 0;
}

/*
 * We cannot simply live in such a namespace: other groups and users have no name there, and a
 * commit must keep them. The child shares our memory and descriptors, so its call is as ours.
 */
static int call_in_namespace(long number, const long *args)
{
	struct request request = { .number = number, .args = args, .result = -EACCES };
	AUTO_FREE char *stack = xrealloc(NULL, STACK_SIZE, 1);
	sigset_t all, before;
	pid_t pid;

	snprintf(request.uid_map, sizeof(request.uid_map), "%u %u 1", geteuid(), geteuid());
	snprintf(request.gid_map, sizeof(request.gid_map), "%u %u 1", getegid(), getegid());
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid = clone(serve, stack + STACK_SIZE, CLONE_NEWUSER | CLONE_VM | CLONE_FILES | CLONE_VFORK,
		    &request);
	if (pid > 0)
		waitpid(pid, NULL, __WALL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return request.result;
}

int owner_syscall(long number, const long args[6])
{
	int result = call(number, args);

	return result == -EACCES ? call_in_namespace(number, args) : result;
}
