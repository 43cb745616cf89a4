#include "sandbox/init/dir-copy-up.h"

#include "session/store/project.h"
#include "session/util/text.h"

#include <stdio.h>

/* Not tree_open(): that gets past permissions, and we must have no more rights than the agent. */
static int open_dir(int parent, const char *name)
{
	return or_errno(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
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
	    !S_ISDIR(st.st_mode) || fchmodat(from, name, st.st_mode | S_IWUSR, 0) < 0)
		return r;
	r = move(from, name, to, name);
	if (fchmodat(r < 0 ? from : to, name, st.st_mode, 0) < 0)
		return or_errno(-1);
	return r;
}

/* Stops at the first failure. A missing entry is skipped, so this can also undo a partial move. */
static int move_entries(int from, int to, const struct strings *names)
{
	list_each (name, names) {
		int r = move_entry(from, to, *name);

		if (r < 0 && r != -ENOENT)
			return r;
	}
	return 0;
}

static int rebuild(int parent, const char *name, const char *temp, int depth);

/* Only an attempt tells whether a directory can be renamed. */
static int make_renamable(int parent, const char *name, const char *temp, int depth)
{
	int r = move(parent, name, parent, temp);

	if (r == 0)
		return move(parent, temp, parent, name);
	return r == -EXDEV ? rebuild(parent, name, temp, depth + 1) : r;
}

/*
 * Setting a time makes overlayfs copy a file up. All entries are copied up before any is moved, so
 * that a full disk stops us while they are still in their directory.
 */
static int copy_up(int dir, const char *name, const char *temp, int depth)
{
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : or_errno(-1);
	if (S_ISDIR(st.st_mode))
		return make_renamable(dir, name, temp, depth);
	return or_errno(utimensat(dir, name,
				  (struct timespec[]){ st.st_atim, { .tv_nsec = UTIME_OMIT } },
				  AT_SYMLINK_NOFOLLOW));
}

/* Replaces the directory `old`, whose entries have all been copied up, with a new one. */
static int replace(int parent, const char *name, const char *temp, int old,
		   const struct strings *names)
{
	AUTO_FD int new = -1;
	int r;

	if (mkdirat(parent, temp, S_IRWXU) < 0)
		return or_errno(-1);
	new = open_dir(parent, temp);
	if (new < 0)
		return new;
	r = move_entries(old, new, names);
	if (r == 0)
		r = or_errno(renameat(parent, temp, parent, name));
	if (r < 0) {
		move_entries(new, old, names);
		unlinkat(parent, temp, AT_REMOVEDIR);
	}
	return r;
}

static int copy_up_and_replace(int parent, const char *name, const char *temp, int old, int depth)
{
	AUTO(strings) names = { 0 };
	int r = tree_list(old, &names);

	if (r < 0)
		return r;
	list_each (entry, &names) {
		r = copy_up(old, *entry, temp, depth);
		if (r < 0)
			return r;
	}
	return replace(parent, name, temp, old, &names);
}

/* Whether it succeeds or fails, the directory ends with the mode and the times that it had. */
static int rebuild(int parent, const char *name, const char *temp, int depth)
{
	AUTO_FD int old = depth < TREE_MAX_DEPTH ? open_dir(parent, name) : -ELOOP, result = -1;
	struct stat st;
	int r;

	if (old < 0)
		return old;
	if (fstat(old, &st) < 0 || fchmod(old, st.st_mode | S_IRWXU) < 0)
		return or_errno(-1);
	r = copy_up_and_replace(parent, name, temp, old, depth);
	result = open_dir(parent, name);
	futimens(result, (struct timespec[]){ st.st_atim, st.st_mtim });
	fchmod(result, st.st_mode);
	return r;
}

int dir_copy_up(int parent, const char *name)
{
	AUTO_FREE char *temp = format(".moving-%s", id_generate().text);

	return make_renamable(parent, name, temp, 0);
}
