#include "session/git/locks.h"

#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

/* Git holds a ref's lock for milliseconds, and the index's for as long as a `git status` takes. */
#define STALE_AFTER (NANOSECONDS / 2)
#define PATIENCE (3 * NANOSECONDS / 2)
#define POLL_INTERVAL (NANOSECONDS / 200)

static bool wait_until(int64_t deadline)
{
	const struct timespec pause = from_nanoseconds(POLL_INTERVAL);

	nanosleep(&pause, NULL);
	return clock_now(CLOCK_MONOTONIC) < deadline;
}

static bool outlasts(const char *path, int64_t deadline, struct stat *st)
{
	while (lstat(path, st) == 0)
		if (!wait_until(deadline))
			return true;
	return false;
}

static int refuse_lock(const char *path, struct error *err)
{
	stop(err, "git has locked the project: '%s' exists", quote(path));
	return hint(err, "let the other git command finish; if none is running, remove that file");
}

static void list_ref_locks(const struct repository *repository, const struct strings *refs,
			   struct strings *locks)
{
	strings_adopt(locks, path_join(repository->git_dir, "HEAD.lock"));
	strings_adopt(locks, path_join(repository->git_dir, "reftable/tables.list.lock"));
	strings_adopt(locks, path_join(repository->common_dir, "reftable/tables.list.lock"));
	strings_adopt(locks, path_join(repository->common_dir, "packed-refs.lock"));
	list_each (ref, refs)
		if (!streq(*ref, "HEAD"))
			strings_adopt(locks, format("%s/%s.lock", repository->common_dir, *ref));
}

int locks_await(const struct repository *repository, const struct strings *refs, struct error *err)
{
	int64_t deadline = clock_now(CLOCK_MONOTONIC) + PATIENCE;
	AUTO(strings) locks = { 0 };
	struct stat st;

	strings_adopt(&locks, path_join(repository->git_dir, "index.lock"));
	list_ref_locks(repository, refs, &locks);
	list_each (lock, &locks)
		if (outlasts(*lock, deadline, &st))
			return refuse_lock(*lock, err);
	return 0;
}

/* A symlink comes into being with its text, so no kill can leave a lock that is not recognised. */
static char *lock_text(const char *project)
{
	return format("held by session; any session command in the project frees it (%.12s)",
		      hash_text(project).hex);
}

static bool is_ours(const char *lock, const char *text)
{
	char found[128] = { 0 };

	return readlink(lock, found, sizeof(found) - 1) > 0 && streq(found, text);
}

int index_lock(const struct repository *repository, const char *project, struct error *err)
{
	AUTO_FREE char *lock = path_join(repository->git_dir, "index.lock");
	AUTO_FREE char *text = lock_text(project);
	int64_t deadline = clock_now(CLOCK_MONOTONIC) + PATIENCE;

	while (symlink(text, lock) < 0) {
		if (errno != EEXIST)
			return fail(err, errno, "cannot make '%s'", quote(lock));
		if (is_ours(lock, text))
			break;
		if (!wait_until(deadline))
			return refuse_lock(lock, err);
	}
	return 0;
}

int index_unlock(const struct repository *repository, const char *project, struct error *err)
{
	AUTO_FREE char *lock = path_join(repository->git_dir, "index.lock");
	AUTO_FREE char *text = lock_text(project);

	if (is_ours(lock, text) && unlink(lock) < 0)
		return fail(err, errno, "cannot remove '%s'", quote(lock));
	return 0;
}

/* Compacting a reftable locks each of its files. */
static void list_table_locks(const char *git_dir, struct strings *locks)
{
	AUTO_FREE char *tables = path_join(git_dir, "reftable");
	AUTO_FD int dir = open(tables, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	if (dir >= 0)
		tree_list(dir, &names);
	list_each (name, &names)
		if (has_suffix(*name, ".lock"))
			strings_adopt(locks, path_join(tables, *name));
}

void locks_sweep(const struct repository *repository, const struct strings *refs, int64_t since)
{
	int64_t deadline = clock_now(CLOCK_MONOTONIC) + STALE_AFTER;
	AUTO(strings) locks = { 0 };
	struct stat before, after;

	list_ref_locks(repository, refs, &locks);
	list_table_locks(repository->git_dir, &locks);
	list_table_locks(repository->common_dir, &locks);
	strings_adopt(&locks, path_join(repository->common_dir, "packed-refs.new"));
	list_each (lock, &locks)
		if (lstat(*lock, &before) == 0 && to_nanoseconds(before.st_ctim) >= since &&
		    outlasts(*lock, deadline, &after) &&
		    to_nanoseconds(after.st_ctim) == to_nanoseconds(before.st_ctim))
			unlink(*lock);
}
