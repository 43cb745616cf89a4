/*
 * A SQLite database is several files: its newest rows may be in "NAME-wal", or its true ones in
 * "NAME-journal". To replace one of them without the others, or while a program has the database
 * open, loses rows or corrupts it, even though the main file looks unchanged.
 */
#include "merge/planner.h"

#include "session/util/text.h"

#define MAGIC "SQLite format 3"
#define MIN_PAGE_SIZE 512

/* The first two are logs. The last is only an index of the first. */
static const char *const suffixes[] = { "-wal", "-journal", "-shm" };
#define LOGS 2

static bool is_database(const struct version *version)
{
	char start[sizeof(MAGIC)];
	AUTO_FD int fd = -1;

	if (!S_ISREG(version->mode) || !version->size || version->size % MIN_PAGE_SIZE)
		return false;
	fd = tree_open_file(version->root, version->path);
	return fd >= 0 && read(fd, start, sizeof(start)) == sizeof(start) &&
	       memcmp(start, MAGIC, sizeof(start)) == 0;
}

/*
 * The kernel grants a write lease only on a file that nobody else has open. Where there are no
 * leases, SQLite's locks tell most of it.
 */
static bool is_open(const struct version *version)
{
	AUTO_FD int fd = tree_open_file(version->root, version->path);
	struct flock lock = { .l_type = F_WRLCK };

	if (fd < 0)
		return false;
	if (lease_fd(fd, F_WRLCK) == 0)
		return false;
	return errno == EAGAIN || (fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
}

static size_t database_path_length(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (has_suffix(path, suffixes[i]) && !streq(path_name(path), suffixes[i]))
			return strlen(path) - strlen(suffixes[i]);
	return strlen(path);
}

static bool replaces_content(const struct edit *edit)
{
	return edit && !edit->cancelled && !edit->change.same_content;
}

/* A log is no obstacle if the session had this very one, and replaces it along with the rest. */
static const char *find_log(const struct planner *planner, const char *database)
{
	for (size_t i = 0; i < LOGS; i++) {
		AUTO_FREE char *path = format("%s%s", database, suffixes[i]);
		const struct edit *edit = planner_find_edit(planner, path);
		struct version log;

		if (view_find(planner->target, path, &log) == 0 && S_ISREG(log.mode) &&
		    !(replaces_content(edit) && version_same_content(&log, &edit->cause->old) > 0))
			return suffixes[i];
	}
	return NULL;
}

/* Whether the database will be the one that the session's logs were written for. */
static bool ends_as_sessions(const struct planner *planner, const struct version *database)
{
	struct version own;

	/* An undo has no view of its own, and brings back files that belonged together. */
	if (!planner->tree->own.len || replaces_content(planner_find_edit(planner, database->path)))
		return true;
	return view_find(&planner->tree->own, database->path, &own) == 0 &&
	       version_same_content(&own, database) > 0;
}

/* Why the edit must not be made, or NULL. */
static char *find_danger(const struct planner *planner, const struct change *edit)
{
	AUTO_FREE char *path = xstrndup(edit->path, database_path_length(edit->path));
	bool is_main = streq(path, edit->path);
	struct version database = edit->old;
	const char *log;

	if (!is_main && view_find(planner->target, path, &database) < 0)
		return NULL;
	if (!is_database(&database) && !(is_main && is_database(&edit->new)))
		return NULL;
	if (planner->plan->is_live && S_ISREG(database.mode) && is_open(&database))
		return format("%s SQLite database that a program has open; close it first",
			      is_main ? "a" : "part of a");
	log = find_log(planner, path);
	if (log)
		return format(
			"%s SQLite database that has a %s file in the project; close it, or checkpoint it",
			is_main ? "a" : "part of a", log);
	if (!is_main && !ends_as_sessions(planner, &database))
		return xstrdup("part of a SQLite database that is another in the project");
	return NULL;
}

int planner_guard_databases(struct planner *planner, struct error *err)
{
	AUTO(edits) edits = planner_edits(planner);
	int r = 0;

	/* A database sorts before its logs, whose fate depends on its own. */
	for (size_t i = 0; i < edits.len; i++) {
		struct edit *edit = edits.at[i];
		struct change *change = &edit->change;
		AUTO_FREE char *danger =
			replaces_content(edit) ? find_danger(planner, change) : NULL;
		const struct conflict sides = {
			.change = edit->cause,
			.target = change->old,
			.keeps_project = true,
		};

		if (!danger)
			continue;
		edit->cancelled = true;
		if (planner_conflict(planner, change->path, danger, &sides) == STRATEGY_MARKERS &&
		    has_content(&change->new)) {
			r = planner_set_aside(planner, change->path, &change->new, edit->cause,
					      err);
			if (r < 0)
				return r;
		}
	}
	return 0;
}
