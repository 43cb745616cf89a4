/* Prints the sandbox's seccomp filters as C, so that no run pays for compiling them. */
#include "sandbox/seccomp/mark.h"
#include "session/sandbox/calls.h"
#include "session/util/memory.h"

#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* Smaller calls of fallocate() take space no faster than writes do. */
#define LEAST_REPORTED_ALLOCATION (256 << 10)

static const char *const refused[] = {
	/* No namespace divides these from the host's. */
	"add_key",
	"keyctl",
	"request_key",
	"syslog",
	/* Large parts of the kernel that coding does not need. */
	"bpf",
	"perf_event_open",
	"userfaultfd",
	/* Useless without capabilities on the host, and fatal with them. */
	"acct",
	"delete_module",
	"finit_module",
	"init_module",
	"kexec_file_load",
	"kexec_load",
	"open_by_handle_at",
	"quotactl",
	"swapoff",
	"swapon",
};

/* A ring makes calls that no filter sees. Programs do without it where the kernel lacks it. */
static const char *const missing[] = { "io_uring_setup", "io_uring_enter", "io_uring_register" };

static const struct {
	const char *name;
	unsigned int argument, value;
	int code;
} refused_uses[] = {
	/* Typing into a terminal. */
	{ "ioctl", 1, TIOCSTI, EPERM },
	{ "ioctl", 1, TIOCLINUX, EPERM },
	/* It leads to the hypervisor from any network namespace. */
	{ "socket", 0, AF_VSOCK, EAFNOSUPPORT },
};

static void check(int result, const char *what)
{
	errno = -result;
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
}

static void add_rule(scmp_filter_ctx filter, uint32_t action, const char *name)
{
	check(seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(name), 0), name);
}

static void print(scmp_filter_ctx filter, const char *name)
{
	FILE *program = tmpfile();
	struct sock_filter instruction;
	size_t count = 0;

	check(program ? seccomp_export_bpf(filter, fileno(program)) : -errno, name);
	rewind(program);
	printf("static struct sock_filter %s_program[] = {\n", name);
	for (; fread(&instruction, sizeof(instruction), 1, program) == 1; count++)
		printf("\t{ %#x, %u, %u, %#x },\n", instruction.code, instruction.jt,
		       instruction.jf, instruction.k);
	printf("};\nstatic const struct sock_fprog %s = { %zu, %s_program };\n", name, count, name);
	fclose(program);
	seccomp_release(filter);
}

/* The architecture of this machine's 32-bit programs, or 0. */
static uint32_t compat_arch(void)
{
	if (seccomp_arch_native() == SCMP_ARCH_X86_64)
		return SCMP_ARCH_X86;
	return seccomp_arch_native() == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM : 0;
}

/* Calls of an architecture that is not listed kill the process. */
static void print_refusals(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "action");
	if (compat_arch())
		check(seccomp_arch_add(filter, compat_arch()), "32 bits");
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		add_rule(filter, SCMP_ACT_ERRNO(EPERM), refused[i]);
	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), missing[i]);
	/* The kernel ignores the upper half of these arguments, so the filter must too. */
	for (size_t i = 0; i < ARRAY_SIZE(refused_uses); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(refused_uses[i].code),
				       seccomp_syscall_resolve_name(refused_uses[i].name), 1,
				       SCMP_CMP(refused_uses[i].argument, SCMP_CMP_MASKED_EQ,
						UINT32_MAX, refused_uses[i].value)),
		      refused_uses[i].name);
	print(filter, "refusals");
}

static void add_notify_rule(scmp_filter_ctx filter, const struct notified_call *call)
{
	const struct scmp_arg_cmp unmarked[] = {
		SCMP_A0(SCMP_CMP_LT, UNREPORTED_MARK),
		SCMP_A0(SCMP_CMP_GT, UNREPORTED_MARK | UINT32_MAX),
	};
	int number = seccomp_syscall_resolve_name(call->name);

	if (strcmp(call->name, "fallocate") == 0) {
		check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1,
				       SCMP_A3(SCMP_CMP_GE, LEAST_REPORTED_ALLOCATION)),
		      call->name);
		return;
	}
	if (!(call->kinds & NOTIFY_RENAMES)) {
		add_rule(filter, SCMP_ACT_NOTIFY, call->name);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(unmarked); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1, unmarked[i]),
		      call->name);
}

/* These filters confine nothing, so calls of other architectures are simply allowed. */
static scmp_filter_ctx new_notify_filter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW), "action");
	return filter;
}

/* Of a 32-bit program's calls, only those that start a program are reported. */
static void add_compat_commands(scmp_filter_ctx filter)
{
	scmp_filter_ctx compat = new_notify_filter();

	check(seccomp_arch_add(compat, compat_arch()), "32 bits");
	check(seccomp_arch_remove(compat, SCMP_ARCH_NATIVE), "32 bits");
	add_rule(compat, SCMP_ACT_NOTIFY, "execve");
	add_rule(compat, SCMP_ACT_NOTIFY, "execveat");
	check(seccomp_merge(filter, compat), "32 bits");
}

static void print_notify_filter(enum seccomp_notify kinds)
{
	scmp_filter_ctx filter = new_notify_filter();
	char name[32];

	snprintf(name, sizeof(name), "notify_%d", kinds);
	for (size_t i = 0; i < ARRAY_SIZE(notified_calls); i++)
		if (notified_calls[i].kinds & kinds)
			add_notify_rule(filter, &notified_calls[i]);
	if (kinds & NOTIFY_COMMANDS && compat_arch())
		add_compat_commands(filter);
	print(filter, name);
}

static void print_numbers(const char *name, uint32_t arch)
{
	printf("static const int %s[] = {", name);
	for (size_t i = 0; i < ARRAY_SIZE(notified_calls); i++)
		printf(" %d,", seccomp_syscall_resolve_name_arch(arch, notified_calls[i].name));
	printf(" };\n");
}

int main(void)
{
	/* The machine that builds need not support what the filters use. */
	check(seccomp_api_set(5), "level");
	print_refusals();
	for (int kinds = 0; kinds <= NOTIFY_EVERYTHING; kinds++)
		print_notify_filter(kinds);
	printf("static const struct sock_fprog *const notify_filters[] = {");
	for (int kinds = 0; kinds <= NOTIFY_EVERYTHING; kinds++)
		printf(" &notify_%d,", kinds);
	printf(" };\n");
	print_numbers("notified_numbers", SCMP_ARCH_NATIVE);
	print_numbers("compat_numbers", compat_arch());
	printf("static const uint32_t compat_arch = %#x;\n", compat_arch());
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
