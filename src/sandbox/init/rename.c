/*
 * We foresee the kernel's answer, and never try the caller's rename: that would take it past the
 * rules of a nested sandbox, which do not apply to init.
 */
#include "sandbox/init/rename.h"

#include "sandbox/init/dir-copy-up.h"
#include "session/fs/entry.h"
#include "session/sandbox/rootfs.h"
#include "session/util/text.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/statfs.h>

static int stat_side(struct rename_side side, struct stat *st)
{
	return or_errno(fstatat(side.parent, side.name, st, AT_SYMLINK_NOFOLLOW));
}

static int open_side(struct rename_side side, int flags)
{
	return or_errno(openat(side.parent, side.name, flags | O_NOFOLLOW | O_CLOEXEC));
}

static bool same_mount(int a, int b)
{
	uint64_t first, second;

	return mount_id(a, &first) == 0 && mount_id(b, &second) == 0 && first == second;
}

static bool same_inode(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

/* Whether `dir` is `top`, or lies below it on the same mount. */
static bool is_within(int dir, int top)
{
	AUTO_FD int at = dup(dir);

	while (same_mount(at, top) && !same_inode(at, top)) {
		AUTO_FD int below = take_fd(&at);

		at = openat(below, "..", O_PATH | O_CLOEXEC);
		if (same_inode(at, below))
			return false;
	}
	return same_mount(at, top);
}

static bool may_change(int dir)
{
	return faccessat(dir, ".", W_OK | X_OK, 0) == 0;
}

/* Whether the entry can leave its name: it exists, and is no mount point. */
static bool can_unlink(struct rename_side side)
{
	AUTO_FD int entry = open_side(side, O_PATH);

	return !streq(side.name, ".") && !streq(side.name, "..") && same_mount(entry, side.parent);
}

static bool can_move(struct rename_side side, int new_parent)
{
	AUTO_FD int dir = open_side(side, O_PATH | O_DIRECTORY);

	if (!can_unlink(side))
		return false;
	if (dir < 0 || same_inode(side.parent, new_parent))
		return true;
	/* Its ".." changes. */
	return faccessat(side.parent, side.name, W_OK, 0) == 0 && !is_within(new_parent, dir);
}

static bool has_entries(struct rename_side side)
{
	AUTO_FD int dir = open_side(side, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };

	return dir >= 0 && tree_list(dir, &names) == 0 && names.len;
}

/* Whether the call passes the checks that the kernel makes before it asks the filesystem. */
static bool reaches_filesystem(struct rename_side from, struct rename_side to, unsigned int flags)
{
	struct stat st;
	int r;

	if (!same_mount(from.parent, to.parent) || !may_change(from.parent) ||
	    !may_change(to.parent) || !can_move(from, to.parent))
		return false;
	if (same_inode(from.parent, to.parent) && streq(from.name, to.name))
		return false;
	if (flags == RENAME_EXCHANGE)
		return can_move(to, from.parent);
	r = stat_side(to, &st);
	if (r == -ENOENT)
		return !flags || flags == RENAME_NOREPLACE;
	return r == 0 && !flags && S_ISDIR(st.st_mode) && can_unlink(to);
}

bool rename_may_need_copy_up(struct rename_side side)
{
	struct statfs fs;
	struct stat st;

	if (stat_side(side, &st) < 0)
		return false;
	if (!S_ISDIR(st.st_mode))
		return st.st_uid != geteuid() && entry_is_foreign(side.parent, side.name);
	return fstatfs(side.parent, &fs) == 0 && fs.f_type == OVERLAYFS_SUPER_MAGIC;
}

/* Any other failure ends in EXDEV, which programs such as mv can work around. */
static int copy_up(struct rename_side side)
{
	int r = rename_may_need_copy_up(side) ? dir_copy_up(side.parent, side.name) : 0;

	return r == -ENOSPC || r == -EDQUOT ? r : 0;
}

int rename_prepare(struct rename_side from, struct rename_side to, unsigned int flags)
{
	int r;

	if (entry_is_foreign(from.parent, from.name)) {
		entry_adopt(from.parent, from.name);
		return 0;
	}
	if (!reaches_filesystem(from, to, flags))
		return 0;
	/* Overlayfs would say EXDEV before it looked. */
	if (!flags && has_entries(to))
		return -ENOTEMPTY;
	r = copy_up(from);
	if (r < 0)
		return r;
	return flags == RENAME_EXCHANGE ? copy_up(to) : 0;
}
