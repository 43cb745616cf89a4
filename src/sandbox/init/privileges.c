#include "session/sandbox/privileges.h"

#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/securebits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

/* Made by seccomp/generate.c. */
#include "filters.inc"

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1U << 5)
#endif

static struct __user_cap_header_struct this_thread = { _LINUX_CAPABILITY_VERSION_3, 0 };

/* Without SPEC_ALLOW, kernels before 5.16 slow down all code that runs under a filter. */
static int install(const struct sock_fprog *filter, unsigned int flags)
{
	return or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, filter));
}

int privileges_filter(struct error *err)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || install(&refusals, 0) < 0)
		return fail(err, errno, "cannot install the seccomp filter");
	return 0;
}

int privileges_report(enum seccomp_notify seccomp_notify)
{
	const struct sock_fprog *filter = notify_filters[seccomp_notify];
	int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
	/* From 5.19 on, a call that we are busy with need not end in EINTR. */
	int r = install(filter, flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);

	return r == -EINVAL ? install(filter, flags) : r;
}

int privileges_drop(struct error *err)
{
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	unsigned long capability = 0;

	while (prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0)
		capability++;
	if (errno != EINVAL ||
	    prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NOROOT_LOCKED, 0, 0, 0) < 0 ||
	    syscall(SYS_capset, &this_thread, none) < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
		return fail(err, errno, "cannot drop the sandbox's privileges");
	return 0;
}

static const char *find_failed_check(void)
{
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct statvfs root;
	int death_signal;

	if (syscall(SYS_capget, &this_thread, held) < 0 || held[0].permitted || held[1].permitted ||
	    prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN, 0, 0, 0) != 0)
		return "it has capabilities";
	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1)
		return "it can gain privileges";
	if (prctl(PR_GET_DUMPABLE, 0, 0, 0, 0) != 0)
		return "its init can be inspected";
	if (ioctl(-1, TIOCSTI, "") == 0 || errno != EPERM)
		return "its system calls are not filtered";
	if (getpid() != 1 || getsid(0) != 1)
		return "it shares the host's processes";
	if (prctl(PR_GET_PDEATHSIG, &death_signal) < 0 || death_signal != SIGKILL)
		return "it would outlive its supervisor";
	if (statvfs("/", &root) < 0 || !(root.f_flag & ST_RDONLY))
		return "its root is writable";
	return NULL;
}

int privileges_verify(struct error *err)
{
	const char *flaw = find_failed_check();

	return flaw ? refuse(err, EPERM, "the sandbox failed its own check: %s", flaw) : 0;
}

void privileges_make_native(struct seccomp_data *call)
{
	if (call->arch != compat_arch)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(call->args); i++)
		call->args[i] &= UINT32_MAX;
	for (size_t i = 0; i < ARRAY_SIZE(notified_calls); i++) {
		if (compat_numbers[i] == call->nr) {
			call->nr = notified_numbers[i];
			return;
		}
	}
}

const struct notified_call *privileges_reported_call(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(notified_calls); i++)
		if (notified_numbers[i] == number)
			return &notified_calls[i];
	return NULL;
}
