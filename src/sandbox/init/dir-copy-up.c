#include "sandbox/init/dir-copy-up.h"

#include "session/store/project.h"
#include "session/util/text.h"

#include <stdio.h>

/* The calls of tree/access.h would get past permissions, which the agent could not. */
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
	return or_errno(fchmodat(r < 0 ? from : to, name, st.st_mode, 0)) ?: r;
}

/* Moves the entries back and forth alike. Stops at the first that will not go. */
static int move_entries(int from, int to, const struct strings *names)
{
	list_each (name, names) {
		int r = move_entry(from, to, *name);

		if (r < 0 && r != -ENOENT)
			return r;
	}
	return 0;
}

static int rebuild(int parent, const char *name, const char *spare, int depth);

/* Only an attempt tells whether a directory can be renamed. */
static int free_directory(int parent, const char *name, const char *spare, int depth)
{
	int r = move(parent, name, parent, spare);

	if (r == 0)
		return move(parent, spare, parent, name);
	return r == -EXDEV ? rebuild(parent, name, spare, depth + 1) : r;
}

/* This comes first, so that a full disk stops us before any entry has left its directory. */
static int copy_up(int dir, const char *name, const char *spare, int depth)
{
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : or_errno(-1);
	if (S_ISDIR(st.st_mode))
		return free_directory(dir, name, spare, depth);
	return or_errno(utimensat(dir, name,
				  (struct timespec[]){ st.st_atim, { .tv_nsec = UTIME_OMIT } },
				  AT_SYMLINK_NOFOLLOW));
}

/* Trades the directory `old`, whose entries can all be moved, for a new one. */
static int replace(int parent, const char *name, const char *spare, int old,
		   const struct strings *names)
{
	AUTO_FD int new = or_errno(mkdirat(parent, spare, S_IRWXU)) ?: open_dir(parent, spare);
	int r;

	if (new < 0)
		return new;
	r = move_entries(old, new, names) ?: or_errno(renameat(parent, spare, parent, name));
	if (r < 0) {
		move_entries(new, old, names);
		unlinkat(parent, spare, AT_REMOVEDIR);
	}
	return r;
}

static int rebuild(int parent, const char *name, const char *spare, int depth)
{
	AUTO_FD int old = depth < TREE_MAX_DEPTH ? open_dir(parent, name) : -ELOOP, result = -1;
	AUTO(strings) names = { 0 };
	struct stat st;
	int r = old < 0 ? old : or_errno(fstat(old, &st));

	if (r < 0)
		return r;
	r = or_errno(fchmod(old, st.st_mode | S_IRWXU)) ?: tree_list(old, &names);
	for (size_t i = 0; r == 0 && i < names.len; i++)
		r = copy_up(old, names.at[i], spare, depth);
	if (r == 0)
		r = replace(parent, name, spare, old, &names);
	result = open_dir(parent, name);
	futimens(result, (struct timespec[]){ st.st_atim, st.st_mtim });
	fchmod(result, st.st_mode);
	return r;
}

int make_movable(int parent, const char *name)
{
	AUTO_FREE char *spare = format(".moving-%s", id_generate().text);

	return free_directory(parent, name, spare, 0);
}
