#include "sandbox/mount/mask.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/statvfs.h>

int mask_find_sockets(struct strings *paths, struct error *err)
{
	AUTO(strings) bound = { 0 };
	AUTO(buffer) table = { 0 };
	int r = read_file(AT_FDCWD, "/proc/self/net/unix", SIZE_MAX, &table);

	if (r < 0)
		return fail(err, -r, "cannot list the host's sockets");
	for (char *rest = table.data, *line; (line = strsep(&rest, "\n"));) {
		const char *path = strstr(line, " /");

		if (path)
			strings_add(&bound, path + 1);
	}
	strings_sort(&bound);
	list_each (path, &bound) {
		char *real = realpath(*path, NULL);

		if (real)
			strings_adopt(paths, real);
	}
	return 0;
}

static bool shows_host(const struct mount *mount)
{
	return mount_is_bind(mount) || (mount->kind == MOUNT_TREE && *mount->source);
}

/* Whether another mount lies between mounts->at[index] and `path`, which is below its target. */
static bool is_covered(const struct mounts *mounts, size_t index, const char *path)
{
	for (size_t i = index + 1; i < mounts->len; i++)
		if (!mounts->at[i].optional && path_within(path, mounts->at[i].target))
			return true;
	return false;
}

static int refuse_store(const struct mount *mount, struct error *err)
{
	refuse(err, EPERM, "cannot show '%s': it is part of the store", quote(mount->source));
	return hint(err, "a session that could reach the store could read or alter the others");
}

/* Appends where `mount`, whose real source is `source`, would show the host's `path`. */
static void find_revealed(const struct mounts *mounts, const struct mount *mount,
			  const char *source, const char *path, struct strings *revealed)
{
	const char *below = path_within(path, source);
	AUTO_FREE char *inside = below && *below ? path_join(mount->target, below) : NULL;

	if (inside && !is_covered(mounts, mount - mounts->at, inside))
		strings_add(revealed, inside);
}

int mask_secrets(struct mounts *mounts, const struct strings *sockets, const char *store,
		 struct error *err)
{
	AUTO_FREE char *projects = path_join(store, STORE_PROJECTS);
	AUTO(strings) revealed = { 0 };

	mounts_sort(mounts);
	list_each (mount, mounts) {
		AUTO_FREE char *source = shows_host(mount) ? realpath(mount->source, NULL) : NULL;

		if (!source)
			continue;
		if (streq(source, store) || path_within(source, projects))
			return refuse_store(mount, err);
		find_revealed(mounts, mount, source, store, &revealed);
		for (size_t i = 0; mount->kind == MOUNT_WRITABLE && i < sockets->len; i++)
			find_revealed(mounts, mount, source, sockets->at[i], &revealed);
	}
	list_each (path, &revealed)
		mounts_add(mounts, MOUNT_HIDE, *path, NULL, "the store, or a socket");
	mounts_sort(mounts);
	return 0;
}

/*
 * Through an overlay the store has other inode numbers, so look for its content. A read-only
 * "projects" directory cannot be one that the agent made.
 */
static bool is_overlaid(const char *store)
{
	AUTO_FREE char *projects = path_join(store, STORE_PROJECTS);
	struct statvfs fs;

	return statvfs(projects, &fs) == 0 && fs.f_flag & ST_RDONLY;
}

int mask_verify(const char *store, const struct stat *real, struct error *err)
{
	struct stat seen;

	if (stat(store, &seen) < 0)
		return 0;
	if ((seen.st_dev == real->st_dev && seen.st_ino == real->st_ino) || is_overlaid(store))
		return refuse(err, EPERM, "the sandbox failed its own check: the store is visible");
	return 0;
}
