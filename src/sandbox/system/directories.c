/* The part of a system base that stands over the host's /usr: its directories, without files. */
#include "sandbox/system/parts.h"

#include "sandbox/mount/superuser.h"
#include "session/fs/entry.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <dirent.h>

struct mirror {
	const struct system_layout *layout;
	int base;
};

static void close_listing(DIR **listing)
{
	if (*listing)
		closedir(*listing);
}

static bool is_directory(DIR *listing, const struct dirent *entry)
{
	struct stat st;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return tree_stat(dirfd(listing), entry->d_name, &st) == 0 && S_ISDIR(st.st_mode);
}

static int copy_file(int from, const char *name, int to)
{
	struct version version;
	int r = version_find(from, name, &version);

	if (r == 0 && has_content(&version) && !superuser_withholds(version.mode))
		r = entry_copy(&version, to, name);
	return r == -EACCES ? 0 : r;
}

/* A directory that we cannot read is left out, and so keeps its owner and mode in the overlay. */
static int mirror_directory(struct queue *queue, const struct mirror *mirror, const char *path)
{
	__attribute__((cleanup(close_listing))) DIR *listing = opendir(path);
	bool split = strings_contain(&mirror->layout->split, path);
	AUTO_FD int copy = -1;
	struct stat st;
	int r = 0;

	if (!listing)
		return errno == EACCES || errno == ENOENT ? 0 : or_errno(-1);
	if (fstat(dirfd(listing), &st) < 0 || superuser_withholds(st.st_mode))
		return 0;
	if (mkdirat(mirror->base, path + 1, 0755) < 0)
		return or_errno(-1);
	if (split)
		copy = tree_open(mirror->base, path + 1, O_PATH);
	for (struct dirent *entry; r == 0 && (entry = readdir(listing));) {
		AUTO_FREE char *below = NULL;

		if (streq(entry->d_name, ".") || streq(entry->d_name, "..") ||
		    !(split || is_directory(listing, entry)))
			continue;
		below = path_join(path, entry->d_name);
		if (strings_search(&mirror->layout->mountpoints, below))
			continue;
		if (is_directory(listing, entry))
			queue_add(queue, take(&below));
		else
			r = copy_file(dirfd(listing), entry->d_name, copy);
	}
	return r;
}

static void add_tops(struct queue *queue, const struct strings *paths)
{
	list_each (path, paths)
		if (!strchr(*path + 1, '/'))
			queue_add(queue, xstrdup(*path));
}

static int work(struct queue *queue, void *job, void *context, struct error *err)
{
	const struct mirror *mirror = context;
	AUTO_FREE char *path = job;
	int r;

	if (!path) {
		add_tops(queue, &mirror->layout->over_host);
		add_tops(queue, &mirror->layout->split);
		return 0;
	}
	r = mirror_directory(queue, mirror, path);
	return r < 0 ? fail(err, -r, "cannot copy the directory '%s'", quote(path)) : 0;
}

int base_add_directories(int base, const struct system_layout *layout, struct error *err)
{
	return queue_run(JOBS_ON_DISK, NULL, work, &(struct mirror){ layout, base }, err);
}
