#include "sandbox/namespaces.h"

#include "session/util/io.h"
#include "session/util/text.h"

#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#define TO_LAST "; a file in /etc/sysctl.d makes that last"

static const struct prohibition {
	const char *file, *value, *cause, *fix;
} prohibitions[] = {
	{ "/proc/sys/user/max_user_namespaces", "0\n", "user.max_user_namespaces is 0",
	  "'sudo sysctl user.max_user_namespaces=16384' allows them" TO_LAST },
	{ "/proc/sys/kernel/unprivileged_userns_clone", "0\n",
	  "kernel.unprivileged_userns_clone is 0",
	  "'sudo sysctl kernel.unprivileged_userns_clone=1' allows them" TO_LAST },
	{ "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
	  "AppArmor keeps them from programs without a profile",
	  "'session doctor --apparmor | sudo tee /etc/apparmor.d/session && "
	  "sudo apparmor_parser -r /etc/apparmor.d/session' gives this one its own" },
};

static int forbidden(int code, struct error *err)
{
	if (code != EPERM && code != EACCES && code != ENOSPC && code != EINVAL)
		return fail(err, code, "cannot make a namespace");
	for (size_t i = 0; i < ARRAY_SIZE(prohibitions); i++) {
		const struct prohibition *known = &prohibitions[i];
		AUTO(buffer) value = { 0 };

		if (read_file(AT_FDCWD, known->file, 32, &value) < 0 ||
		    !streq(buffer_text(&value), known->value))
			continue;
		refuse(err, code, "user namespaces are forbidden: %s", known->cause);
		return hint(err, "%s", known->fix);
	}
	if (code == ENOSPC) {
		refuse(err, code, "cannot make a namespace: a limit in /proc/sys/user is reached");
		return hint(err,
			    "'sysctl user' shows the limits; raise them, or stop some sessions");
	}
	fail(err, code, "user namespaces are forbidden");
	return hint(err,
		    "a chroot forbids them, and so do most containers; Docker allows them with "
		    "'--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
		    "--security-opt systempaths=unconfined'");
}

pid_t namespaces_fork(struct error *err)
{
	pid_t pid = syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);

	return pid < 0 ? forbidden(errno, err) : pid;
}

int namespaces_map(struct identity user, struct error *err)
{
	return namespaces_map_as(user, user, err);
}

int namespaces_map_as(struct identity inside, struct identity user, struct error *err)
{
	AUTO_FREE char *uids = format("%u %u 1", inside.uid, user.uid);
	AUTO_FREE char *gids = format("%u %u 1", inside.gid, user.gid);
	int r = write_file(AT_FDCWD, "/proc/self/setgroups", "deny");

	if (r < 0)
		return forbidden(-r, err);
	r = write_file(AT_FDCWD, "/proc/self/uid_map", uids);
	if (r < 0)
		return forbidden(-r, err);
	r = write_file(AT_FDCWD, "/proc/self/gid_map", gids);
	if (r < 0)
		return forbidden(-r, err);
	return 0;
}

int namespaces_enter(int flags, struct error *err)
{
	if (unshare(flags) < 0 ||
	    (flags & CLONE_NEWNS && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0))
		return forbidden(errno, err);
	return 0;
}
