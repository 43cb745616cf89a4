/* Measuring and removing whole trees. */
#include "session/fs/access.h"

#include <stdio.h>

/* Directories below this depth are moved to the top and removed from there, to save descriptors. */
#define HOIST_DEPTH 64

struct removal {
	int top;
	unsigned long hoisted;
};

static int hoist(struct removal *removal, int dir, const char *name)
{
	int r;

	do {
		AUTO_FREE char *free_name = format("deep-%lu", removal->hoisted++);

		r = tree_rename(dir, name, removal->top, free_name, RENAME_NOREPLACE);
	} while (r == -EEXIST);
	return r;
}

static int remove_entry(struct removal *removal, int dir, const char *name, int depth);

static int remove_contents(struct removal *removal, int dir, int depth)
{
	AUTO(strings) names = { 0 };
	int r = tree_list(dir, &names);

	if (r < 0)
		return r;
	list_each (name, &names) {
		r = remove_entry(removal, dir, *name, depth + 1);
		if (r < 0)
			return r;
	}
	return 0;
}

static int remove_directory(struct removal *removal, int dir, const char *name, int depth)
{
	AUTO_FD int fd = tree_open(dir, name, O_RDONLY | O_DIRECTORY);
	unsigned long hoisted;
	struct stat st;
	int r = fd < 0 ? fd : or_errno(fstat(fd, &st));

	if (r < 0)
		return r;
	if ((st.st_mode & S_IRWXU) != S_IRWXU)
		fchmod(fd, S_IRWXU);
	if (depth > HOIST_DEPTH)
		return hoist(removal, dir, name);
	if (depth == 0)
		removal->top = fd;
	do {
		hoisted = removal->hoisted;
		r = remove_contents(removal, fd, depth);
		if (r < 0)
			return r;
	} while (depth == 0 && hoisted != removal->hoisted);
	return tree_unlink(dir, name, AT_REMOVEDIR);
}

static int remove_entry(struct removal *removal, int dir, const char *name, int depth)
{
	int r = tree_unlink(dir, name, 0);

	if (r == -EISDIR)
		r = remove_directory(removal, dir, name, depth);
	return r == -ENOENT ? 0 : r;
}

int tree_remove(int dir, const char *name)
{
	return remove_entry(&(struct removal){ .top = -1 }, dir, name, 0);
}

/* Stops once `bytes` is past `enough`. */
static int measure(int dir, const char *name, int depth, uint64_t enough, uint64_t *bytes)
{
	AUTO(strings) names = { 0 };
	AUTO_FD int fd = -1;
	struct stat st;
	int r = tree_stat(dir, name, &st);

	if (r < 0)
		return tree_absent(r) ? 0 : r;
	if (S_ISDIR(st.st_mode) || st.st_nlink == 1)
		*bytes += (uint64_t)st.st_blocks * 512;
	if (!S_ISDIR(st.st_mode) || depth >= TREE_MAX_DEPTH)
		return 0;
	fd = tree_open(dir, name, O_RDONLY | O_DIRECTORY);
	r = fd < 0 ? fd : tree_list(fd, &names);
	if (r < 0)
		return tree_absent(r) ? 0 : r;
	for (size_t i = 0; *bytes <= enough && i < names.len; i++) {
		r = measure(fd, names.at[i], depth + 1, enough, bytes);
		if (r < 0)
			return r;
	}
	return 0;
}

int tree_usage(int dir, const char *name, uint64_t *bytes)
{
	return measure(dir, name, 0, UINT64_MAX, bytes);
}

bool tree_exceeds(int dir, const char *name, uint64_t limit)
{
	uint64_t bytes = 0;

	measure(dir, name, 0, limit, &bytes);
	return bytes > limit;
}
