/*
 * Showing a directory of the host without its sockets and FIFOs, which a read-only bind leaves
 * usable. The kernel finds the other end of either by its inode, and an overlay has inodes of its
 * own. So through an overlay they lead nowhere, whenever they were made.
 */
#include "session/sandbox/rootfs.h"

#include "session/util/text.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* Of a line of /proc/self/mountinfo, counted from 1. */
#define MOUNTPOINT_FIELD 5

#ifndef EXFAT_SUPER_MAGIC
#define EXFAT_SUPER_MAGIC 0x2011bab0
#endif

/* Nobody can make a socket or a FIFO in these, and overlayfs refuses several of them. */
static const uint32_t inert_filesystems[] = {
	CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, MSDOS_SUPER_MAGIC,
	EXFAT_SUPER_MAGIC,  SQUASHFS_MAGIC,	 ISOFS_SUPER_MAGIC,
};

int list_mountpoints(struct strings *mountpoints)
{
	AUTO_FD int proc = open("/proc", O_PATH | O_CLOEXEC);

	return read_mountpoints(proc, mountpoints);
}

/* The kernel writes blanks, newlines and backslashes as in "\040". */
static char *unescape(const char *field)
{
	AUTO(buffer) path = { 0 };

	while (*field) {
		unsigned char byte = *field++;

		if (byte == '\\' && strspn(field, "01234567") >= 3) {
			byte = (field[0] - '0') << 6 | (field[1] - '0') << 3 | (field[2] - '0');
			field += 3;
		}
		buffer_add(&path, &byte, 1);
	}
	return xstrdup(buffer_text(&path));
}

int read_mountpoints(int proc, struct strings *mountpoints)
{
	AUTO(buffer) table = { 0 };
	int r = read_file(proc, "self/mountinfo", SIZE_MAX, &table);

	if (r < 0)
		return r;
	for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));) {
		const char *field = NULL;

		for (int i = 0; i < MOUNTPOINT_FIELD; i++)
			field = strsep(&line, " ");
		if (field)
			strings_adopt(mountpoints, unescape(field));
	}
	return 0;
}

bool has_mount_below(const struct strings *mountpoints, const char *path)
{
	list_each (mountpoint, mountpoints) {
		const char *below = path_within(*mountpoint, path);

		if (below && *below)
			return true;
	}
	return false;
}

static dev_t device_of(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 ? st.st_dev : 0;
}

char *widest_layer(const struct rootfs *rootfs, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	if (streq(parent, "/") || has_mount_below(&rootfs->host_mountpoints, parent) ||
	    device_of(parent) != device_of(path))
		return xstrdup(path);
	return widest_layer(rootfs, parent);
}

static bool is_inert(const struct statfs *fs)
{
	for (size_t i = 0; i < ARRAY_SIZE(inert_filesystems); i++)
		if ((uint32_t)fs->f_type == inert_filesystems[i])
			return true;
	return false;
}

static int bind_on(int source, int mountpoint)
{
	AUTO_FD int copy = mount_clone(source, "", MOUNT_SEALED);

	if (copy < 0)
		return copy;
	return mount_attach(copy, mountpoint);
}

static int copy_symlink(int from, const char *name, int to)
{
	AUTO(buffer) target = { 0 };
	int r = tree_readlink(from, name, &target);

	if (r < 0)
		return r;
	return or_errno(symlinkat(target.data, to, name));
}

/* Makes an entry in `to` for the one in `from`, unless that is a socket, a FIFO or a device. */
static int show_entry(const struct rootfs *rootfs, int from, const char *path, int to)
{
	const char *name = path_name(path);
	AUTO_FD int source = or_errno(openat(from, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
	AUTO_FD int mountpoint = -1;
	struct stat st;
	int r;

	/* Skip an entry that has vanished or that we cannot open: nor could the agent read it. */
	if (source < 0 || fstat(source, &st) < 0)
		return 0;
	if (S_ISLNK(st.st_mode))
		return copy_symlink(from, name, to);
	if (!S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
		return 0;
	r = S_ISDIR(st.st_mode) ? mkdirat(to, name, 0755) : mknodat(to, name, S_IFREG | 0644, 0);
	if (r < 0)
		return or_errno(r);
	mountpoint = or_errno(openat(to, name, O_PATH | O_CLOEXEC));
	if (mountpoint < 0)
		return mountpoint;
	if (S_ISREG(st.st_mode))
		return bind_on(source, mountpoint);
	return show_directory(rootfs, source, path, mountpoint);
}

static int show_entries(const struct rootfs *rootfs, int source, const char *path, int mountpoint)
{
	AUTO_FD int dir = or_errno(openat(source, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	AUTO(strings) names = { 0 };
	int r = dir < 0 ? dir : tree_list(dir, &names);

	if (r < 0)
		return r == -EACCES ? 0 : r;
	list_each (name, &names) {
		AUTO_FREE char *below = path_join(path, *name);

		r = show_entry(rootfs, dir, below, mountpoint);
		if (r < 0)
			return r;
	}
	return 0;
}

int show_directory(const struct rootfs *rootfs, int source, const char *path, int mountpoint)
{
	AUTO_FREE char *options = NULL;
	AUTO_FD int added = -1;
	struct statfs fs;

	if (fstatfs(source, &fs) < 0)
		return errno == EACCES ? 0 : or_errno(-1);
	/* Listing an autofs directory would trigger its mounts. */
	if (fs.f_type == AUTOFS_SUPER_MAGIC)
		return 0;
	/* Below the kernel's own filesystems there are only more of them. */
	if (fs.f_type == SYSFS_MAGIC || fs.f_type == PROC_SUPER_MAGIC)
		return bind_on(source, mountpoint);
	/* A layer is a single mount, so a directory with mounts below it is taken apart. */
	if (has_mount_below(&rootfs->host_mountpoints, path))
		return show_entries(rootfs, source, path, mountpoint);
	if (is_inert(&fs))
		return bind_on(source, mountpoint);
	/* Overlayfs wants two layers at least. */
	added = tree_open(rootfs->added, path + 1, O_PATH | O_DIRECTORY);
	options = format("userxattr,lowerdir=%s:%s", fd_path(added < 0 ? source : added).text,
			 fd_path(added < 0 ? rootfs->empty : source).text);
	return mount_filesystem(mountpoint, "overlay", MS_RDONLY | MS_NODEV, options);
}
