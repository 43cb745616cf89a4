/* Finding and making mount mountpoints, in directories that an agent may have prepared. */
#include "session/sandbox/rootfs.h"

#include "session/util/text.h"

#include <stdio.h>

#define MAX_LINKS 40

int mount_id(int fd, uint64_t *id)
{
	struct statx st;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) < 0)
		return or_errno(-1);
	*id = st.stx_mnt_id;
	return 0;
}

int mount_distrust(struct rootfs *rootfs, int fd, bool disposable)
{
	struct untrusted *mount = list_push(&rootfs->untrusted);

	mount->disposable = disposable;
	return mount_id(fd, &mount->id);
}

static const struct untrusted *find_untrusted(const struct rootfs *rootfs, int dir)
{
	static const struct untrusted unknown;
	uint64_t id = 0;

	if (mount_id(dir, &id) < 0)
		return &unknown;
	list_each (mount, &rootfs->untrusted)
		if (mount->id == id)
			return mount;
	return NULL;
}

bool mount_is_disposable(const struct rootfs *rootfs, int fd)
{
	const struct untrusted *mount = find_untrusted(rootfs, fd);

	return mount && mount->disposable;
}

static int make_entry(int dir, const char *name, mode_t type)
{
	return or_errno(type == S_IFDIR ? mkdirat(dir, name, 0755)
					: mknodat(dir, name, S_IFREG | 0644, 0));
}

static int open_entry(int dir, const char *name, mode_t type, struct stat *st)
{
	int fd = or_errno(openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));

	if (fd == -ENOENT && type) {
		fd = make_entry(dir, name, type);
		if (fd < 0)
			return fd;
		return open_entry(dir, name, 0, st);
	}
	if (fd >= 0 && fstat(fd, st) < 0)
		st->st_mode = 0;
	return fd;
}

static int move_aside(int dir, const char *name)
{
	AUTO_FREE char *aside = format("moved-%s", id_generate().text);

	return or_errno(renameat(dir, name, dir, aside));
}

/* Opens one name. A symlink that is to be followed gives -ELOOP, and its text in `link`. */
static int open_component(const struct rootfs *rootfs, int dir, const char *name, mode_t type,
			  struct buffer *link)
{
	struct stat st = { 0 };
	AUTO_FD int fd = open_entry(dir, name, type, &st);
	int r;

	if (fd < 0)
		return fd;
	if (!S_ISLNK(st.st_mode) && (!type || S_ISDIR(st.st_mode) == (type == S_IFDIR)))
		return take_fd(&fd);
	if (type && mount_is_disposable(rootfs, dir)) {
		r = move_aside(dir, name);
		if (r < 0)
			return r;
		return open_component(rootfs, dir, name, type, link);
	}
	if (!S_ISLNK(st.st_mode))
		return type == S_IFDIR ? -ENOTDIR : -EISDIR;
	if (find_untrusted(rootfs, dir))
		return -ELOOP;
	r = tree_readlink(dir, name, link);
	return r < 0 ? r : -ELOOP;
}

static int resolve(const struct rootfs *rootfs, const char *path, mode_t type, int links)
{
	AUTO_FREE char *names = xstrdup(path + 1);
	AUTO_FD int reached = -1;
	int dir = rootfs->root;

	if (!*names)
		return -EINVAL;
	for (char *rest = names, *name; (name = strsep(&rest, "/")); dir = reached) {
		AUTO(buffer) link = { 0 };
		int next = open_component(rootfs, dir, name, rest && type ? S_IFDIR : type, &link);

		if (link.len && links < MAX_LINKS) {
			AUTO_FREE char *parent = xstrndup(path, name - names + 1);
			AUTO_FREE char *onward = format("%s/%s", link.data, rest ?: "");
			AUTO_FREE char *followed = path_normalize(parent, onward);

			return resolve(rootfs, followed, type, links + 1);
		}
		if (next < 0)
			return next;
		close_fd(&reached);
		reached = next;
	}
	return take_fd(&reached);
}

int mountpoint_open(const struct rootfs *rootfs, const char *path, mode_t type)
{
	AUTO_FD int parent = tree_open_parent(rootfs->root, path + 1);
	AUTO(buffer) link = { 0 };
	int mountpoint = parent < 0 || !path[1]
				 ? -ENOENT
				 : open_component(rootfs, parent, path_name(path), type, &link);

	/* Usually the parent exists and no symlink leads to it. Otherwise, walk name by name. */
	return mountpoint >= 0 ? mountpoint : resolve(rootfs, path, type, 0);
}

int mountpoint_attach(const struct rootfs *rootfs, int detached, const char *path, mode_t type)
{
	AUTO_FD int parent = tree_open_parent(rootfs->root, path + 1), mountpoint = -1;

	/* Most mount points are new, and what we have just made needs no checks. */
	if (parent >= 0 && make_entry(parent, path_name(path), type) == 0)
		return or_errno(
			move_mount(detached, "", parent, path_name(path), MOVE_MOUNT_F_EMPTY_PATH));
	mountpoint = mountpoint_open(rootfs, path, type);
	if (mountpoint < 0)
		return mountpoint;
	return mount_attach(detached, mountpoint);
}
