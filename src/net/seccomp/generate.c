/* Writes the seccomp filter of the gateway or the keeper, so that no run pays for compiling it. */
#include "session/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* The longer names are those of 32-bit machines. */
static char allowed[] =
	/* The loop and its sockets. */
	"epoll_ctl epoll_wait epoll_pwait epoll_pwait2 poll ppoll ppoll_time64 read write writev "
	"pipe2 close dup accept4 shutdown getsockname getpeername getsockopt setsockopt "
	"recv recvfrom recvmsg send sendto sendmsg sendmmsg "
	/* Memory, threads and time. */
	"brk mmap mmap2 mremap munmap mprotect madvise futex futex_time64 rseq set_robust_list "
	"sched_getaffinity sched_yield rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack "
	"restart_syscall exit exit_group clock_gettime clock_gettime64 clock_nanosleep "
	"clock_nanosleep_time64 gettimeofday time "
	/* The resolver and its modules. */
	"access faccessat faccessat2 fstat fstat64 fstatat64 newfstatat stat stat64 statx lseek "
	"_llseek pread64 readlink readlinkat getrandom uname getpid gettid getuid geteuid getgid "
	"getegid getuid32 geteuid32 getgid32 getegid32";

static char for_gateway[] = "splice bind connect listen";
static char for_keeper[] = "eventfd2";

enum process {
	BOTH,
	GATEWAY,
	KEEPER, /* reaches the network only through the gateway */
};

#define BITS(index, mask, value)                       \
	{                                              \
		index, SCMP_CMP_MASKED_EQ, mask, value \
	}
#define IS(index, value) BITS(index, UINT32_MAX, value)

static const struct {
	const char *name;
	struct scmp_arg_cmp conditions[2];
	enum process process;
} allowed_uses[] = {
	{ "clone", { BITS(0, CLONE_THREAD, CLONE_THREAD) } },
	{ "openat", { BITS(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY) } },
	{ "socket", { IS(0, AF_INET) }, GATEWAY },
	{ "socket", { IS(0, AF_INET6) }, GATEWAY },
	{ "socket", { IS(0, AF_UNIX) }, GATEWAY }, /* nscd, systemd-resolved and Avahi */
	{ "socket", { IS(0, AF_NETLINK), IS(2, NETLINK_ROUTE) }, GATEWAY },
	{ "socketpair",
	  { IS(0, AF_UNIX), BITS(1, ~(SOCK_NONBLOCK | SOCK_CLOEXEC) & UINT32_MAX, SOCK_STREAM) },
	  KEEPER },
	{ "ioctl", { IS(1, FIONREAD) } },
	{ "ioctl", { IS(1, SIOCOUTQ) } },
	{ "ioctl", { IS(1, SIOCGIFINDEX) } },
	{ "fcntl", { IS(1, F_GETFD) } },
	{ "fcntl", { IS(1, F_SETFD) } },
	{ "fcntl", { IS(1, F_GETFL) } },
	{ "fcntl", { IS(1, F_SETFL) } },
};

static int allow_all(scmp_filter_ctx filter, char *names)
{
	for (char *name; (name = strsep(&names, " "));) {
		int r = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name),
					 0);
		if (r < 0)
			return r;
	}
	return 0;
}

static int add_rules(scmp_filter_ctx filter, enum process process)
{
	int r;

	r = allow_all(filter, allowed);
	if (r < 0)
		return r;
	r = allow_all(filter, process == KEEPER ? for_keeper : for_gateway);
	if (r < 0)
		return r;
	/* libcurl 7.88 connects even a socket that it is told is connected, so this does nothing.
	 */
	if (process == KEEPER)
		r = seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(connect), 0);
	if (r < 0)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(allowed_uses); i++) {
		const struct scmp_arg_cmp *conditions = allowed_uses[i].conditions;

		if (allowed_uses[i].process != BOTH && allowed_uses[i].process != process)
			continue;
		r = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW,
					   seccomp_syscall_resolve_name(allowed_uses[i].name),
					   conditions[1].op ? 2 : 1, conditions);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Other calls seem not to exist, so that the C library falls back, as from clone3() to clone(). */
int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
	int r = add_rules(filter, argc > 1 && strcmp(argv[1], "keeper") == 0 ? KEEPER : GATEWAY);

	if (r == 0)
		r = seccomp_export_bpf(filter, STDOUT_FILENO);
	seccomp_release(filter);
	if (r < 0)
		fprintf(stderr, "cannot compile the filter: %s\n", strerror(-r));
	return r < 0;
}
