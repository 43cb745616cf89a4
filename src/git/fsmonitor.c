/*
 * The fsmonitor hook. It keeps no state: a token says when it was made, and every change since then
 * has left a newer ctime in the upper layer. A file that came and went has left one on its
 * directory. A directory that was renamed has one itself, so all below it counts as changed.
 *
 * To name too much only costs time, so in doubt the hook names everything.
 */
#include "session/git/fsmonitor.h"

#include "git/index-caches.h"
#include "session/git/repository.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <inttypes.h>

/* A smaller step of the clock cannot be told from the time that it takes to read it. */
#define CLOCK_SLACK (NANOSECONDS / 100)
#define EVERYTHING INT64_C(-1)

struct query {
	struct index index;
	struct index_caches caches;
	int64_t since;
	struct buffer answer;
};

static void query_release(struct query *query)
{
	index_caches_release(&query->caches);
	index_release(&query->index);
	buffer_release(&query->answer);
}

/* It moves when the clock is set, and times from before that prove nothing. */
static int64_t time_of_boot(void)
{
	return clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);
}

static int64_t token_time(const char *token, const char *layers, const char *first_token)
{
	const char *rest = skip_prefix(token, layers);
	int64_t time, boot;
	char *end;

	if (*first_token && streq(token, first_token))
		return 0;
	if (!rest || *rest != ':')
		return EVERYTHING;
	time = strtoll(rest + 1, &end, 10);
	boot = *end == ':' ? strtoll(end + 1, NULL, 10) : 0;
	if (time < CLOCK_SLACK || boot < time_of_boot() - CLOCK_SLACK ||
	    boot > time_of_boot() + CLOCK_SLACK)
		return EVERYTHING;
	return time - CLOCK_SLACK;
}

/* Some filesystems keep only seconds. */
static bool is_newer(const struct query *query, const struct stat *st)
{
	return to_nanoseconds(st->st_ctim) + (st->st_ctim.tv_nsec ? 0 : NANOSECONDS) >=
	       query->since;
}

static void report(struct query *query, const char *path, const char *suffix)
{
	buffer_add_text(&query->answer, path);
	buffer_add(&query->answer, suffix, strlen(suffix) + 1);
}

/* Git reads a directory again when it hears of any name in it. */
static void report_listing(struct query *query, const char *dir)
{
	report(query, dir, *dir ? "/new" : "new");
}

/* With a final slash, a path stands for every entry below it. */
static void report_children(struct query *query, const char *dir, bool deep)
{
	AUTO(index_child) child = { 0 };

	while (index_next_child(&query->index, dir, &child)) {
		struct stat st;

		if (!child.is_dir)
			report(query, child.path.data, "");
		else if (deep || lstat(child.path.data, &st) < 0 || !S_ISDIR(st.st_mode))
			report(query, child.path.data, "/");
	}
}

/*
 * The protocol has "/" for this. But `git add` would then save the new token beside an untracked
 * cache that it has not checked, and the next `git status` would trust that cache.
 */
static void report_everything(struct query *query)
{
	report_children(query, "", true);
	list_each (dir, &query->caches.dirs)
		report_listing(query, *dir);
}

/* Git remembers nothing of what is in an ignored directory, however large. */
static bool git_remembers(const struct query *query, const char *dir)
{
	return strings_search(&query->caches.dirs, dir) || index_has_below(&query->index, dir);
}

/* `git -c core.fileMode=false status` marks such a file as clean, for every later command too. */
static bool has_other_mode(const struct query *query, const char *path, const struct stat *st)
{
	const struct index_entry *entry = index_find(&query->index, path);

	return entry && S_ISREG(st->st_mode) &&
	       (index_get(entry, INDEX_MODE) ^ st->st_mode) & (S_IFMT | S_IXUSR);
}

static int report_changes(struct query *query, int parent, struct buffer *path, bool changed)
{
	AUTO_FD int dir = tree_open(parent, path_name(buffer_text(path)), O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	int r = dir < 0 ? dir : tree_list(dir, &names);

	if (r < 0)
		return r;
	if (changed) {
		report_listing(query, buffer_text(path));
		report_children(query, buffer_text(path), false);
	}
	list_each (name, &names) {
		size_t len = path_push(path, *name);
		struct stat st;

		r = or_errno(fstatat(dir, *name, &st, AT_SYMLINK_NOFOLLOW));
		if (r < 0)
			return r;
		if (S_ISDIR(st.st_mode) && git_remembers(query, path->data))
			r = report_changes(query, dir, path, changed || is_newer(query, &st));
		else if (!changed &&
			 (is_newer(query, &st) || has_other_mode(query, path->data, &st)))
			report(query, path->data, "");
		if (r < 0)
			return r;
		buffer_resize(path, len);
	}
	return 0;
}

static int report_upper(struct query *query, int upper)
{
	AUTO(buffer) path = { 0 };
	struct stat st;

	if (fstat(upper, &st) < 0)
		return or_errno(-1);
	/* Git before 2.37 trusts a submodule, whose commits are not in this layer. */
	for (size_t i = 0; query->caches.distrusted && i < query->index.len; i++)
		if (index_get(&query->index.at[i], INDEX_MODE) == MODE_GITLINK &&
		    !query->caches.distrusted[i])
			report(query, query->index.at[i].path, "");
	return report_changes(query, upper, &path, is_newer(query, &st));
}

/* Another work tree has the same config, and a nested sandbox may have mounted anything here. */
static bool is_in_project(const char *project, int upper)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	struct stat here, layer;

	return cwd && streq(cwd, project) && stat(".", &here) == 0 && fstat(upper, &layer) == 0 &&
	       to_nanoseconds(here.st_mtim) == to_nanoseconds(layer.st_mtim);
}

/* Fails unless that is the index which git is asking about. */
static int load_index(struct query *query, const char *project, const char *token)
{
	AUTO_REPOSITORY *repository = repository_at(project);
	AUTO_FD int git_dir = repository ? open(repository->git_dir, O_PATH | O_CLOEXEC) : -1;
	int r;

	if (git_dir < 0)
		return -ENOENT;
	r = index_load(&query->index, &(struct view){ &git_dir, 1, 1 }, "");
	if (r < 0)
		return r;
	r = index_caches_read(&query->caches, &query->index);
	if (r < 0)
		return r;
	if (query->caches.token)
		return streq(query->caches.token, token) ? 0 : -ESTALE;
	return getenv("GIT_INDEX_FILE") || getenv("GIT_DIR") ? -ESTALE : 0;
}

static int answer(struct query *query, const char *token)
{
	AUTO_FD int upper = open(FSMONITOR_UPPER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const char *project, *layers, *first_token;
	AUTO(record) facts = { 0 };
	size_t token_len;
	int r;

	if (upper < 0 || record_load(&facts, AT_FDCWD, FSMONITOR_FACTS) < 0 || !record_next(&facts))
		return -ENOENT;
	project = record_get_text(&facts);
	layers = record_get_text(&facts);
	first_token = record_get_text(&facts);
	if (!is_in_project(project, upper))
		return -ENOENT;
	/* Files get their times from the coarse clock. */
	buffer_format(&query->answer, "%s:%" PRId64 ":%" PRId64 "%c", layers,
		      clock_now(CLOCK_REALTIME_COARSE), time_of_boot(), '\0');
	token_len = query->answer.len;
	r = load_index(query, project, token);
	if (r < 0)
		return r;
	query->since = token_time(token, layers, first_token);
	if (query->since == EVERYTHING || report_upper(query, upper) < 0) {
		buffer_resize(&query->answer, token_len);
		report_everything(query);
	}
	return 0;
}

int fsmonitor_main(int argc, char **argv)
{
	/* Git then trusts nothing, and we never take this token for one of ours. */
	static const char unknown[] = "unknown\0/";
	AUTO(query) query = { 0 };

	if (argc != 3 || !streq(argv[1], "2"))
		return EXIT_FAILURE;
	if (answer(&query, argv[2]) < 0) {
		buffer_resize(&query.answer, 0);
		buffer_add(&query.answer, unknown, sizeof(unknown));
	}
	return write_all(STDOUT_FILENO, query.answer.data, query.answer.len) < 0 ? EXIT_FAILURE : 0;
}
