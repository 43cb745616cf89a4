/* Putting `sudo` into a sandbox, and its way back to the host. */
#include "session/sandbox/sudo.h"

#include "session/sandbox/channel.h"
#include "session/sandbox/writable-system.h"
#include "session/util/local.h"
#include "session/util/process.h"

/* Two, since a directory with a mount below it, such as a GPU driver's program, takes none. */
int sudo_add_links(int layer)
{
	static const char *const dirs[] = { "usr", "usr/bin", "usr/local", "usr/local/bin" };
	static const char *const links[] = { "usr/bin/sudo", "usr/local/bin/sudo" };

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++)
		if (mkdirat(layer, dirs[i], 0755) < 0 && errno != EEXIST)
			return or_errno(-1);
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		unlinkat(layer, links[i], 0);
		if (symlinkat(SUDO_PROGRAM, layer, links[i]) < 0)
			return or_errno(-1);
	}
	return 0;
}

int sudo_offer(struct rootfs *rootfs, struct error *err)
{
	AUTO_FREE char *self = own_program();
	AUTO_FD int dir = mountpoint_open(rootfs, SUDO_DIR, S_IFDIR);
	AUTO(mounts) programs = { 0 };
	AUTO(strings) mountpoints = { 0 };
	int r = dir < 0 ? dir : sudo_add_links(rootfs->added);

	if (r < 0)
		return fail(err, -r, "cannot put sudo into the sandbox");
	writable_system_list_own(&mountpoints);
	list_each (path, &mountpoints)
		if (mkdirat(rootfs->root, *path + 1, 0755) < 0)
			return fail(err, errno, "cannot make '%s' in the sandbox", *path);
	/* An upgrade may have removed our program since it started. */
	if (self)
		mounts_add(&programs, MOUNT_READ_ONLY, SUDO_PROGRAM, self, "sudo")->optional = true;
	mounts_add(&programs, MOUNT_READ_ONLY, PRISTINE_ENV, "/usr/bin/env", "starting commands");
	r = rootfs_apply(rootfs, &programs, err);
	if (r < 0)
		return r;
	r = local_listen(dir, SUDO_SOCKET);
	return r < 0 ? fail(err, -r, "cannot put sudo into the sandbox") : r;
}

int sudo_request_system(struct error *err)
{
	AUTO_FD int dir = or_errno(open(SUDO_DIR, O_PATH | O_CLOEXEC));
	AUTO_FD int channel = dir < 0 ? dir : local_connect(dir, SUDO_SOCKET);
	AUTO(packet) reply = PACKET();

	if (channel < 0)
		return fail(err, -channel, "cannot reach the session that this sudo belongs to");
	/* Debian makes it at boot. /var/lock leads there, and services count on it. */
	mkdir("/run/lock", 01777);
	return channel_reply(channel, &reply, err);
}
