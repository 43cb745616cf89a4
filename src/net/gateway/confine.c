#include "net/gateway/confine.h"

#include "session/util/io.h"
#include "session/util/list.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <netdb.h>
#include <resolv.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define NOBODY 65534

/* Every right over files that Linux 5.13 knows. */
#define ALL_FILE_ACCESS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)

/* Libraries, certificates, the resolver's settings, and where network managers keep resolv.conf. */
static const char *const readable[] = {
	"/etc",
	"/usr",
	"/lib",
	"/lib64",
	"/nix/store",
	"/gnu/store",
	"/var/lib/ca-certificates",
	"/run/resolvconf",
	"/run/NetworkManager",
	"/run/systemd/resolve",
	"/run/systemd/machines",
};

static const char *const resolver_variables[] = { "LOCALDOMAIN", "RES_OPTIONS" };

static const uint32_t gateway_calls[] = {
#include "gateway-filter.inc"
};

static const uint32_t keeper_calls[] = {
#include "keeper-filter.inc"
};

static int leave_terminal(void)
{
	AUTO_FD int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	sigset_t all;

	/* The parent's handlers mean nothing here, and splice() may raise SIGPIPE. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	if (null < 0 || setsid() < 0 || chdir("/") < 0)
		return or_errno(-1);
	for (int fd = 0; fd < 3; fd++)
		if (dup2(null, fd) < 0)
			return or_errno(-1);
	return 0;
}

static void forget_all_but_resolver(void)
{
	AUTO(strings) kept = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(resolver_variables); i++)
		strings_add(&kept, getenv(resolver_variables[i]) ?: "");
	forget_arguments_and_environment("session-gateway");
	for (size_t i = 0; i < ARRAY_SIZE(resolver_variables); i++)
		if (*kept.at[i])
			setenv(resolver_variables[i], kept.at[i], true);
}

static int drop_privileges(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	/* Root owns /etc/shadow. The root of a user namespace may have no other id to take. */
	if (geteuid() == 0 && setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) < 0)
		return or_errno(-1);
	if (syscall(SYS_capset, &header, none) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return or_errno(-1);
	return or_errno(prctl(PR_SET_DUMPABLE, 0));
}

static void allow_reading(int ruleset, const char *path)
{
	AUTO_FD int fd = open(path, O_PATH | O_CLOEXEC);
	struct landlock_path_beneath_attr rule = { .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE,
						   .parent_fd = fd };

	if (fd >= 0)
		syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/*
 * The file may be a symlink whose target gets replaced, so allow the target's directory, unless
 * that is a top-level one such as /run.
 */
static void allow_resolver_file(int ruleset, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *dir = path_parent(real ?: path);

	allow_reading(ruleset, strchr(dir + 1, '/') ? dir : path);
}

static int hide_files(void)
{
	struct landlock_ruleset_attr rights = { .handled_access_fs = ALL_FILE_ACCESS };
	AUTO_FD int ruleset =
		or_errno(syscall(SYS_landlock_create_ruleset, &rights, sizeof(rights), 0));

	if (ruleset == -ENOSYS || ruleset == -EOPNOTSUPP || ruleset == -EPERM)
		return 0; /* Landlock is not available */
	if (ruleset < 0)
		return ruleset;
	for (size_t i = 0; i < ARRAY_SIZE(readable); i++)
		allow_reading(ruleset, readable[i]);
	allow_resolver_file(ruleset, _PATH_RESCONF);
	allow_resolver_file(ruleset, _PATH_HOSTS);
	return or_errno(syscall(SYS_landlock_restrict_self, ruleset, 0));
}

/* Call it after setuid(), which clears the parent-death signal. */
static int die_with(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return or_errno(-1);
	return getppid() == parent ? 0 : -ESRCH;
}

static int give_up_rights(void)
{
	int r;

	r = leave_terminal();
	if (r < 0)
		return r;
	r = drop_privileges();
	if (r < 0)
		return r;
	return hide_files();
}

static int filter_calls(const uint32_t *filter, size_t size)
{
	struct sock_fprog program = { size / sizeof(struct sock_filter), (void *)filter };

	return or_errno(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

int confine_gateway(pid_t parent)
{
	int r;

	forget_all_but_resolver();
	r = give_up_rights();
	if (r < 0)
		return r;
	return die_with(parent);
}

int confine_gateway_calls(void)
{
	return filter_calls(gateway_calls, sizeof(gateway_calls));
}

int confine_keeper(void)
{
	int r;

	forget_arguments_and_environment("session-keeper");
	r = give_up_rights();
	if (r < 0)
		return r;
	return filter_calls(keeper_calls, sizeof(keeper_calls));
}
