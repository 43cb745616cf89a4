#include "session/sandbox/rootfs.h"

#include "sandbox/mount/blanks.h"
#include "sandbox/mount/preload.h"
#include "session/sandbox/watch.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>

/* Every kernel has this directory, and no sandbox needs what it covers. */
#define STAGING "/proc/fs"

struct staged {
	char name[16];
};

static struct staged next_staged(struct rootfs *rootfs)
{
	struct staged staged;

	snprintf(staged.name, sizeof(staged.name), "%u", rootfs->staged++);
	return staged;
}

static int open_path(int dir, const char *name)
{
	return or_errno(openat(dir, name, O_PATH | O_CLOEXEC));
}

static int make_dir(int dir, const char *name, mode_t mode)
{
	if (mkdirat(dir, name, mode) < 0 || fchmodat(dir, name, mode, 0) < 0)
		return or_errno(-1);
	return open_path(dir, name);
}

static int stage_dir(struct rootfs *rootfs, mode_t mode)
{
	return make_dir(rootfs->staging, next_staged(rootfs).name, mode);
}

/* Takes `source` over, which may be an error, and returns a detached mount of it. */
static int clone_of(int source, uint64_t attributes)
{
	AUTO_FD int owned = source;

	if (owned < 0)
		return owned;
	return mount_clone(owned, "", attributes);
}

static int stage_file(struct rootfs *rootfs, const char *text)
{
	struct staged staged = next_staged(rootfs);
	int r = create_file(rootfs->staging, staged.name, text, strlen(text));

	if (r < 0)
		return r;
	return mount_clone(rootfs->staging, staged.name, MOUNT_SEALED);
}

/* Takes a detached mount over, which may be an error, and puts it at `target`. */
static int attach_at(struct rootfs *rootfs, int detached, const char *target)
{
	AUTO_FD int tree = detached;
	struct stat st;

	if (tree < 0)
		return tree;
	if (fstat(tree, &st) < 0)
		return or_errno(-1);
	return mountpoint_attach(rootfs, tree, target, S_ISDIR(st.st_mode) ? S_IFDIR : S_IFREG);
}

static int open_parent(const struct rootfs *rootfs, const char *target)
{
	AUTO_FREE char *parent = path_parent(target);

	return streq(parent, "/") ? open_path(rootfs->root, ".")
				  : mountpoint_open(rootfs, parent, S_IFDIR);
}

static int distrust_target(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int mounted = mountpoint_open(rootfs, mount->target, 0);

	if (mounted < 0)
		return mounted;
	return mount_distrust(rootfs, mounted, mount->disposable);
}

/* Only a mount that is attached can be a layer. */
static int stage_prepared(struct rootfs *rootfs, int prepared)
{
	AUTO_FD int mountpoint = stage_dir(rootfs, 0755);
	int r;

	if (mountpoint < 0)
		return mountpoint;
	r = mount_attach(prepared, mountpoint);
	if (r < 0)
		return r;
	return or_errno(dup(prepared));
}

/* Shows a directory in the staging area, and opens it there. Takes `source` over. */
static int stage_shown(struct rootfs *rootfs, int source, const char *path)
{
	struct staged staged = next_staged(rootfs);
	AUTO_FD int owned = source, mountpoint = -1;
	int r;

	if (owned < 0)
		return owned;
	mountpoint = make_dir(rootfs->staging, staged.name, 0755);
	if (mountpoint < 0)
		return mountpoint;
	r = show_directory(rootfs, owned, path, mountpoint);
	if (r < 0)
		return r;
	return open_path(rootfs->staging, staged.name);
}

/* An overlay takes 0.1 ms, so neighbours, such as the directories of /etc, are parts of one. */
static int detach_part(struct rootfs *rootfs, const char *real)
{
	AUTO_FREE char *top = widest_layer(rootfs, real);
	const char *below = path_within(real, top);
	int dir;

	list_each (shown, &rootfs->shown)
		if (streq(shown->path, top))
			return mount_clone(shown->dir, below, MOUNT_SEALED);
	dir = stage_shown(rootfs, open_path(AT_FDCWD, top), top);
	if (dir < 0)
		return dir;
	*list_push(&rootfs->shown) = (struct shown){ take(&top), dir };
	return mount_clone(dir, below, MOUNT_SEALED);
}

/* A detached mount of a read-only directory. */
static int detach_directory(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FREE char *real = realpath(mount->source, NULL);
	int shown;

	if (!real)
		return or_errno(-1);
	if (mount->prepared < 0)
		return detach_part(rootfs, real);
	shown = stage_shown(rootfs, stage_prepared(rootfs, mount->prepared), real);
	/*
	 * An idmapped mount can be a layer only since Linux 5.19. By itself it refuses to connect
	 * or write to whatever has an owner that it does not map.
	 */
	return clone_of(shown == -EINVAL ? dup(mount->prepared) : shown, MOUNT_SEALED);
}

static int detach_source(struct rootfs *rootfs, const struct mount *mount)
{
	/* A device on a read-only mount can be written to, but its mode cannot be changed. */
	static const uint64_t attributes[] = {
		[MOUNT_READ_ONLY] = MOUNT_SEALED,
		[MOUNT_WRITABLE] = MOUNT_INERT,
		[MOUNT_DEVICE] = MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY,
	};
	struct stat st;

	if (stat(mount->source, &st) < 0)
		return or_errno(-1);
	if (mount->kind == MOUNT_READ_ONLY && S_ISDIR(st.st_mode))
		return detach_directory(rootfs, mount);
	if (mount->prepared >= 0)
		return or_errno(dup(mount->prepared));
	return mount_clone(AT_FDCWD, mount->source, attributes[mount->kind]);
}

static int apply_bind(struct rootfs *rootfs, const struct mount *mount)
{
	int tree = detach_source(rootfs, mount);

	if (mount->optional && (tree_absent(tree) || tree == -EACCES))
		return 0;
	return attach_at(rootfs, tree, mount->target);
}

static int apply_hide(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int mountpoint = mountpoint_open(rootfs, mount->target, 0), cover = -1;
	struct stat st;
	int r;

	/* What we cannot reach with our capabilities, the agent cannot without them. */
	if (tree_absent(mountpoint) || mountpoint == -EACCES)
		return 0;
	if (mountpoint < 0)
		return mountpoint;
	if (fstat(mountpoint, &st) < 0)
		return or_errno(-1);
	cover = S_ISDIR(st.st_mode) ? clone_of(stage_dir(rootfs, 0755), 0) : stage_file(rootfs, "");
	if (cover < 0)
		return cover;
	r = mount_attach(cover, mountpoint);
	if (r < 0)
		return r;
	*list_push(&rootfs->unsealed) = take_fd(&cover);
	return 0;
}

static int apply_pinned(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int dir = open_parent(rootfs, mount->target), mountpoint = -1, copy = -1;

	if (dir < 0)
		return dir;
	mountpoint = tree_open(dir, path_name(mount->target), O_PATH);
	if (mountpoint < 0)
		return mountpoint;
	copy = mount_clone(mountpoint, "", MOUNT_SEALED);
	if (copy < 0)
		return copy;
	return mount_attach(copy, mountpoint);
}

static int apply_tmpfs(struct rootfs *rootfs, const struct mount *mount)
{
	return attach_at(rootfs, clone_of(stage_dir(rootfs, 01777), 0), mount->target);
}

static bool on_staging(const struct rootfs *rootfs, int fd)
{
	struct stat ours, st;

	return fstat(rootfs->staging, &ours) == 0 && fstat(fd, &st) == 0 &&
	       ours.st_dev == st.st_dev;
}

/* In a directory that we generated, the file is simply created, which saves a mount. */
static int apply_file(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int dir = open_parent(rootfs, mount->target);

	if (dir < 0)
		return dir;
	if (on_staging(rootfs, dir) &&
	    create_file(dir, path_name(mount->target), mount->source, strlen(mount->source)) == 0)
		return 0;
	return attach_at(rootfs, stage_file(rootfs, mount->source), mount->target);
}

/* If the user has asked for the host's /etc, programs do without the library. */
static int apply_preload(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int etc = open_parent(rootfs, mount->target);

	if (etc < 0)
		return etc;
	return on_staging(rootfs, etc) ? preload_install(etc) : 0;
}

/*
 * An existing entry is kept, so a bind of the host is never changed. Only an outdated symlink in a
 * disposable tree is replaced.
 */
static int apply_symlink(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int dir = open_parent(rootfs, mount->target);
	const char *name = path_name(mount->target);
	AUTO(buffer) old = { 0 };
	int r;

	if (dir < 0)
		return dir;
	r = or_errno(symlinkat(mount->source, dir, name));
	if (r == -EEXIST && mount_is_disposable(rootfs, dir) &&
	    tree_readlink(dir, name, &old) == 0 && !streq(old.data, mount->source)) {
		if (unlinkat(dir, name, 0) < 0)
			return or_errno(-1);
		r = or_errno(symlinkat(mount->source, dir, name));
	}
	return r == -EEXIST ? 0 : r;
}

static int apply_tree(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int mountpoint = mountpoint_open(rootfs, mount->target, S_IFDIR), alone = -1;
	int r;

	if (mountpoint < 0)
		return mountpoint;
	/* A tree with one layer that is never diffed, such as the home, needs only a bind. */
	if (mount->layers.len == 1 && mount->disposable && !*mount->source) {
		alone = mount_clone(AT_FDCWD, mount->layers.at[0], MOUNT_INERT);
		if (alone < 0)
			return alone;
		r = mount_attach(alone, mountpoint);
		if (r < 0)
			return r;
		return mount_distrust(rootfs, alone, true);
	}
	r = mount_overlay(mountpoint, mount, rootfs->empty);
	/* If the host's cache cannot be a layer, as with a mount below it, start without it. */
	if (r < 0 && *mount->source) {
		struct mount cold = *mount;

		cold.source = strchr(mount->source, '\0');
		r = mount_overlay(mountpoint, &cold, rootfs->empty);
	}
	if (r < 0)
		return r;
	return distrust_target(rootfs, mount);
}

static int open_view(struct rootfs *rootfs, const struct mount *mount)
{
	struct staged staged = next_staged(rootfs);
	AUTO_FD int mountpoint = -1;
	int r;

	if (mount->layers.len == 0)
		return open_path(rootfs->empty, ".");
	if (mount->layers.len == 1)
		return open_path(AT_FDCWD, mount->layers.at[0]);
	mountpoint = make_dir(rootfs->staging, staged.name, 0700);
	if (mountpoint < 0)
		return mountpoint;
	r = mount_overlay(mountpoint, mount, rootfs->empty);
	if (r < 0)
		return r;
	return open_path(rootfs->staging, staged.name);
}

static int apply_view(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int view = open_view(rootfs, mount), part = -1;
	struct stat st;
	int r;

	if (view < 0)
		return view;
	part = tree_open(view, mount->source, O_PATH);
	if (part >= 0 && (fstat(part, &st) < 0 || !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode))))
		return mount->optional ? 0 : -EINVAL;
	if (mount->optional && tree_absent(part))
		return 0;
	r = attach_at(rootfs, clone_of(take_fd(&part), MOUNT_SEALED), mount->target);
	if (r < 0)
		return r;
	return distrust_target(rootfs, mount);
}

static int apply_kernel(struct rootfs *rootfs, const struct mount *mount)
{
	AUTO_FD int mountpoint = mountpoint_open(rootfs, mount->target, S_IFDIR);

	if (mountpoint < 0)
		return mountpoint;
	if (mount->kind == MOUNT_PROC)
		return mount_filesystem(mountpoint, "proc", MS_NODEV | MS_NOEXEC, NULL);
	return mount_filesystem(mountpoint, "devpts", MS_NOEXEC,
				"newinstance,ptmxmode=0666,mode=0620");
}

static int (*const appliers[])(struct rootfs *rootfs, const struct mount *mount) = {
	[MOUNT_READ_ONLY] = apply_bind,	 [MOUNT_WRITABLE] = apply_bind,
	[MOUNT_DEVICE] = apply_bind,	 [MOUNT_HIDE] = apply_hide,
	[MOUNT_TMPFS] = apply_tmpfs,	 [MOUNT_FILE] = apply_file,
	[MOUNT_SYMLINK] = apply_symlink, [MOUNT_TREE] = apply_tree,
	[MOUNT_VIEW] = apply_view,	 [MOUNT_PROC] = apply_kernel,
	[MOUNT_PTYS] = apply_kernel,	 [MOUNT_PINNED] = apply_pinned,
	[MOUNT_PRELOAD] = apply_preload,
};

static int fail_mount(const struct mount *mount, int code, struct error *err)
{
	fail(err, code, "cannot mount '%s' (%s)", quote(mount->target), mount->reason);
	if (mount->kind == MOUNT_PROC && code == EPERM)
		return hint(
			err,
			"a container covers part of /proc; Docker leaves it whole with '--security-opt systempaths=unconfined'");
	if (code == ELOOP || code == ENOTDIR)
		return hint(err, "a symlink or a file stands in its way");
	if (mount->kind == MOUNT_READ_ONLY && code == EINVAL)
		return hint(err, "only an overlay keeps the host's sockets out of a directory, "
				 "and this filesystem cannot be a layer of one");
	if (mount->kind == MOUNT_TREE)
		return hint(err, "'session doctor' checks the kernel and the store");
	return error_result(err);
}

/* An earlier run may have put something in the way of a file or symlink that is only a help. */
static bool is_dispensable(const struct mount *mount)
{
	return mount->optional && (mount->kind == MOUNT_FILE || mount->kind == MOUNT_SYMLINK);
}

static int apply(struct rootfs *rootfs, const struct mount *mount, const struct mounts *mounts)
{
	AUTO(strings) paths = { 0 }, layers = { 0 };
	struct mount blanked = *mount;
	AUTO_FD int blanks = -1;
	int r;

	blanks_find(mount, mounts, &paths);
	if (!paths.len)
		return appliers[mount->kind](rootfs, mount);
	blanks = stage_dir(rootfs, 0755);
	r = blanks < 0 ? blanks : blanks_make(blanks, &paths);
	if (r < 0)
		return r;
	blanks_insert(mount, blanks, &layers);
	blanked.layers = layers;
	return apply_tree(rootfs, &blanked);
}

int rootfs_apply(struct rootfs *rootfs, const struct mounts *mounts, struct error *err)
{
	list_each (mount, mounts) {
		int r = apply(rootfs, mount, mounts);

		if (r < 0 && !is_dispensable(mount))
			return fail_mount(mount, -r, err);
	}
	return 0;
}

static int make_staging(struct rootfs *rootfs)
{
	AUTO_FD int covered = open_path(AT_FDCWD, STAGING), mountpoint = -1;
	uint64_t size = rootfs->size ?: scratch_size(NULL);
	/* An empty file takes no room in a tmpfs, but about 1 KB of memory. */
	AUTO_FREE char *options =
		format("mode=0755,size=%" PRIu64 ",nr_inodes=%" PRIu64, size, size / 4096);
	int r;

	if (covered < 0)
		return covered;
	r = mount_filesystem(covered, "tmpfs", MS_NODEV, options);
	if (r < 0)
		return r;
	rootfs->staging = open_path(AT_FDCWD, STAGING);
	if (rootfs->staging < 0)
		return rootfs->staging;
	rootfs->empty = stage_dir(rootfs, 0755);
	if (rootfs->empty < 0)
		return rootfs->empty;
	rootfs->added = stage_dir(rootfs, 0755);
	if (rootfs->added < 0)
		return rootfs->added;
	mountpoint = stage_dir(rootfs, 0755);
	if (mountpoint < 0)
		return mountpoint;
	rootfs->root = mount_clone(mountpoint, "", 0);
	if (rootfs->root < 0)
		return rootfs->root;
	return mount_attach(rootfs->root, mountpoint);
}

int rootfs_begin(struct rootfs *rootfs, struct error *err)
{
	int r = list_mountpoints(&rootfs->host_mountpoints);

	if (r < 0)
		return fail(err, -r, "cannot list the host's mounts");
	r = make_staging(rootfs);
	return r < 0 ? fail(err, -r, "cannot make the sandbox's root") : 0;
}

int rootfs_adopt(struct rootfs *rootfs, struct error *err)
{
	int r = rootfs_begin(rootfs, err);

	if (r < 0)
		return r;
	close(rootfs->root);
	rootfs->root = open_path(AT_FDCWD, "/");
	return rootfs->root < 0 ? fail(err, -rootfs->root, "cannot open '/'") : 0;
}

int rootfs_enter(struct rootfs *rootfs, struct error *err)
{
	struct mount_attr seal = { .attr_set = MOUNT_SEALED };

	*list_push(&rootfs->unsealed) = rootfs->root;
	list_each (fd, &rootfs->unsealed)
		if (mount_setattr(*fd, "", AT_EMPTY_PATH, &seal, sizeof(seal)) < 0)
			return fail(err, errno, "cannot make the sandbox's root read-only");
	/* This leaves the old root on top of the new one, from where it can be taken off. */
	if (fchdir(rootfs->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    umount2(".", MNT_DETACH) < 0 || chdir("/") < 0)
		return fail(err, errno, "cannot enter the sandbox's root");
	return 0;
}
