/*
 * usage: probe ACTION [ARGUMENT...]
 *
 * Makes one system call that no shell can, and prints "ok" or the error's name. It succeeds
 * either way, so that a crash or a missing program cannot pass for a refusal.
 */
#include "session/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static long call_rename(char **args)
{
	return rename(args[0], args[1]);
}

static long call_rename_new(char **args)
{
	return renameat2(AT_FDCWD, args[0], AT_FDCWD, args[1], RENAME_NOREPLACE);
}

static long call_exchange(char **args)
{
	return renameat2(AT_FDCWD, args[0], AT_FDCWD, args[1], RENAME_EXCHANGE);
}

/* With no descriptor, nothing can be typed: EBADF means that the kernel saw the request. */
static long call_type(UNUSED char **args)
{
	return ioctl(-1, TIOCSTI, "x");
}

static long call_type_wide(UNUSED char **args)
{
	return syscall(SYS_ioctl, -1, TIOCSTI | (unsigned long)(1ULL << 32), "x");
}

/* An operation that does not exist, so no key is touched. */
static long call_keyring(UNUSED char **args)
{
	return syscall(SYS_keyctl, 9999, 0, 0, 0, 0);
}

static long use_socket(const char *path, bool listens)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (!listens)
		return connect(fd, (struct sockaddr *)&address, sizeof(address));
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, 16) < 0)
		return -1;
	puts("listening");
	fflush(stdout);
	return pause();
}

static long call_listen(char **args)
{
	return use_socket(args[0], true);
}

static long call_connect(char **args)
{
	return use_socket(args[0], false);
}

/* Runs a command as an outer sandbox with a seccomp listener would. */
static long call_watched(char **args)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	long listener;

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			   &(struct sock_fprog){ 1, &allow });
	if (listener < 0 || fcntl(listener, F_SETFD, 0) < 0)
		return -1;
	return execvp(args[0], args);
}

/* Runs a command as if the kernel lacked a system call, or every filesystem RENAME_EXCHANGE. */
static long call_without(char **args)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (streq(args[0], "exchange"))
		errno = -seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(renameat2), 1,
					  SCMP_A4(SCMP_CMP_EQ, RENAME_EXCHANGE));
	else
		errno = -seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS),
					  seccomp_syscall_resolve_name(args[0]), 0);
	if (errno || seccomp_load(filter) < 0)
		return -1;
	return execvp(args[1], args + 1);
}

static const struct {
	const char *name;
	long (*call)(char **args);
} actions[] = {
	{ "rename", call_rename },
	{ "exchange", call_exchange },
	{ "type", call_type },
	{ "keyring", call_keyring },
	{ "type-wide", call_type_wide },
	{ "listen", call_listen },
	{ "connect", call_connect },
	{ "watched", call_watched },
	{ "rename-new", call_rename_new },
	{ "without", call_without },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(actions); i++) {
		if (!streq(argv[1], actions[i].name))
			continue;
		puts(actions[i].call(argv + 2) < 0 ? strerrorname_np(errno) : "ok");
		fflush(stdout);
		_exit(0);
	}
	return 2;
}
