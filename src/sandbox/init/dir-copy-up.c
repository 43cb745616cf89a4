#include "sandbox/init/dir-copy-up.h"

#include "sandbox/init/pause.h"
#include "session/fs/entry.h"
#include "session/store/project.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>

/* A tree that was written to so recently is likely to be written to again. */
#define IN_USE_WITHIN (10 * NANOSECONDS)
/* How often a directory is emptied, if entries keep appearing in it. */
#define MAX_PASSES 100

/* Not tree_open(): that gets past permissions, and we must have no more rights than the agent. */
static int open_dir(int parent, const char *name)
{
	return or_errno(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

static int make_dir(int parent, const char *name)
{
	return mkdirat(parent, name, S_IRWXU) < 0 ? or_errno(-1) : open_dir(parent, name);
}

static int set_mode(int parent, const char *name, mode_t mode)
{
	return or_errno(fchmodat(parent, name, mode, AT_SYMLINK_NOFOLLOW));
}

static int move(int from_dir, const char *from, int to_dir, const char *to)
{
	return or_errno(renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE));
}

/* A directory must be writable to get another parent. */
static int move_entry(int from, int to, const char *name)
{
	int r = move(from, name, to, name);
	struct stat st;

	if (r != -EACCES || fstatat(from, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !S_ISDIR(st.st_mode) || set_mode(from, name, st.st_mode | S_IWUSR) < 0)
		return r;
	r = move(from, name, to, name);
	if (set_mode(r < 0 ? from : to, name, st.st_mode) < 0)
		return or_errno(-1);
	return r;
}

/* Stops at the first failure. */
static int move_entries(int from, int to)
{
	AUTO_FD int listing = open_dir(from, ".");
	AUTO(strings) names = { 0 };
	int r = listing < 0 ? listing : tree_list(listing, &names);

	if (r < 0)
		return r;
	list_each (name, &names) {
		r = move_entry(from, to, *name);
		if (r < 0 && r != -ENOENT)
			return r;
	}
	return 0;
}

/*
 * Returns 1 if it is. Only an attempt tells. It is made on a target that is not empty, so it fails
 * either way, but overlayfs objects to a lower directory first.
 */
static int is_in_lower_layer(int parent, const char *name, const char *temp)
{
	AUTO_FD int target = make_dir(parent, temp);
	int r;

	if (target < 0)
		return target;
	r = or_errno(mkdirat(target, "filler", S_IRWXU));
	if (r == 0)
		r = or_errno(renameat(parent, name, parent, temp)) == -EXDEV;
	unlinkat(target, "filler", AT_REMOVEDIR);
	unlinkat(parent, temp, AT_REMOVEDIR);
	return r;
}

static bool is_mount_point(int parent, const char *name)
{
	struct statx st;

	return statx(parent, name, AT_SYMLINK_NOFOLLOW, 0, &st) == 0 &&
	       st.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/*
 * Copies up all files below `name`, by setting a time, so that a full disk or a mount point stops
 * us before any directory is replaced. Raises `newest` to the latest mtime.
 */
static int copy_up_files(int parent, const char *name, int64_t *newest, int depth)
{
	AUTO(strings) names = { 0 };
	AUTO_FD int dir = -1;
	struct stat st;
	int r;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return or_errno(-1);
	if (is_mount_point(parent, name))
		return -EBUSY;
	if (to_nanoseconds(st.st_mtim) > *newest)
		*newest = to_nanoseconds(st.st_mtim);
	if (st.st_uid != geteuid() && entry_is_foreign(parent, name))
		return entry_adopt(parent, name);
	if (!S_ISDIR(st.st_mode))
		return or_errno(utimensat(
			parent, name, (struct timespec[]){ st.st_atim, { .tv_nsec = UTIME_OMIT } },
			AT_SYMLINK_NOFOLLOW));
	dir = depth < TREE_MAX_DEPTH ? open_dir(parent, name) : -ELOOP;
	r = dir < 0 ? dir : tree_list(dir, &names);
	if (r < 0)
		return r;
	list_each (entry, &names) {
		r = copy_up_files(dir, *entry, newest, depth + 1);
		/* What a directory's mode keeps from us is copied up when it is moved. */
		if (r < 0 && r != -ENOENT && r != -EACCES)
			return r;
	}
	return 0;
}

/* Replaces the directory `old`, whose entries can all be moved, with a new one. */
static int replace(int parent, const char *name, const char *temp, int old)
{
	AUTO_FD int new = make_dir(parent, temp);
	int r = -ENOTEMPTY;

	if (new < 0)
		return new;
	for (int pass = 0; r == -ENOTEMPTY && pass < MAX_PASSES; pass++) {
		r = move_entries(old, new);
		if (r == 0)
			r = or_errno(renameat(parent, temp, parent, name));
	}
	if (r < 0) {
		move_entries(new, old);
		unlinkat(parent, temp, AT_REMOVEDIR);
	}
	return r;
}

static int rebuild(int parent, const char *name, const char *temp, int depth);

static int rebuild_from_below(int parent, const char *name, const char *temp, int depth)
{
	AUTO_FD int old = depth < TREE_MAX_DEPTH ? open_dir(parent, name) : -ELOOP;
	AUTO(strings) names = { 0 };
	int r = old < 0 ? old : tree_list(old, &names);

	if (r < 0)
		return r;
	list_each (entry, &names) {
		r = rebuild(old, *entry, temp, depth + 1);
		if (r < 0 && r != -ENOENT)
			return r;
	}
	return replace(parent, name, temp, old);
}

/* Whether it succeeds or fails, a directory ends with the mode and the times that it had. */
static int rebuild(int parent, const char *name, const char *temp, int depth)
{
	struct stat st;
	int r;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return or_errno(-1);
	r = S_ISDIR(st.st_mode) ? is_in_lower_layer(parent, name, temp) : 0;
	if (r <= 0)
		return r;
	r = set_mode(parent, name, st.st_mode | S_IRWXU);
	if (r < 0)
		return r;
	r = rebuild_from_below(parent, name, temp, depth);
	utimensat(parent, name, (struct timespec[]){ st.st_atim, st.st_mtim }, AT_SYMLINK_NOFOLLOW);
	set_mode(parent, name, st.st_mode);
	return r;
}

int dir_copy_up(int parent, const char *name)
{
	AUTO_FREE char *temp = format(".moving-%s", id_generate().text);
	int64_t start = clock_now(CLOCK_REALTIME), newest = 0;
	struct stopped_processes stopped = { 0 };
	int r;

	r = is_in_lower_layer(parent, name, temp);
	if (r <= 0)
		return r;
	r = copy_up_files(parent, name, &newest, 0);
	if (r < 0 && r != -EACCES)
		return r;

	/* A writer would fill the old directory anew, or start a second file under a moved name. */
	if (newest > start - IN_USE_WITHIN)
		pause_processes_briefly(&stopped);
	r = rebuild(parent, name, temp, 0);
	resume_processes(&stopped);
	return r;
}
