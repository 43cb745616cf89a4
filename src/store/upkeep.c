#include "session/store/upkeep.h"

#include "session/store/gc.h"
#include "session/store/trash.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>

#define DAY 86400
/* How long to wait for other commands to unpin the project. The next upkeep tries again. */
#define PIN_ATTEMPTS 100
#define PIN_PAUSE_US 20000

/* A layer in the trash does not change, so it is measured once. */
static uint64_t layer_size(const struct project *project, struct id layer)
{
	AUTO_FREE char *name = format("%s.size", layer.text);
	AUTO(buffer) text = { 0 };
	uint64_t size = 0;

	if (tree_readlink(project->layers, name, &text) == 0)
		return strtoull(text.data, NULL, 10);
	tree_usage(project->layers, layer.text, &size);
	buffer_format(&text, "%" PRIu64, size);
	tree_symlink(text.data, project->layers, name);
	return size;
}

/* What only this entry keeps, given that `counted` is kept anyway. */
static uint64_t entry_size(const struct project *project, const struct trash *trash,
			   const char *name, struct marks *counted)
{
	AUTO(marks) own = { 0 };
	uint64_t size = 0;

	tree_usage(trash->dir, name, &size);
	mark_entry(&own, trash->dir, name);
	list_each (layer, &own.layers) {
		if (marks_have(counted, *layer))
			continue;
		size += layer_size(project, *layer);
		*list_push(&counted->layers) = *layer;
	}
	return size;
}

/* How many of the newest entries fit. Only they can stay, since undo goes back in order. */
static size_t entries_to_keep(const struct project *project, const struct trash *trash,
			      struct trash_limits limits)
{
	int64_t oldest = time(NULL) - (int64_t)(limits.max_age / 1000);
	AUTO(marks) counted = { 0 };
	uint64_t size = 0;
	struct stat st;

	if (trash->len <= 1)
		return trash->len;
	mark_sessions(&counted, project);
	mark_bases(&counted, project);
	for (size_t i = 0; i < trash->len; i++) {
		size += entry_size(project, trash, trash->at[i].name, &counted);
		if (i &&
		    (size > limits.size || i >= TRASH_MAX_ENTRIES ||
		     (tree_stat(trash->dir, trash->at[i].name, &st) == 0 && st.st_mtime < oldest)))
			return i;
	}
	return trash->len;
}

static int trim_trash(struct project *project, struct trash_limits limits, struct error *err)
{
	AUTO(trash) before = { 0 };
	AUTO(trash) now = { 0 };
	int r = trash_list(&before, project, err);
	size_t keep = r < 0 ? 0 : entries_to_keep(project, &before, limits);

	if (keep == before.len)
		return r;
	/* Measuring is slow and held no lock, so an undo may have changed which is the newest. */
	r = project_lock(project, err) ?: trash_list(&now, project, err);
	if (r >= 0 && now.len && now.at[0].number >= before.at[0].number &&
	    faccessat(project->dir, "journal", F_OK, 0) < 0)
		for (size_t i = before.len; i > keep; i--)
			project_dispose(project, now.dir, before.at[i - 1].name);
	project_unlock(project);
	return r;
}

static int flush(struct project *project, struct error *err)
{
	AUTO(marks) marks = { 0 };
	int r = project_lock(project, err);

	if (r < 0)
		return r;
	mark_sessions(&marks, project);
	mark_bases(&marks, project);
	mark_undo(&marks, project);
	project_unlock(project);
	return spells_flush(project, &marks.spells, err);
}

static bool pin_alone(struct project *project)
{
	for (int attempt = 0; attempt < PIN_ATTEMPTS; attempt++) {
		if (lock_fd(project->layers, LOCK_EX | LOCK_NB) == 0)
			return true;
		usleep(PIN_PAUSE_US);
	}
	return false;
}

static void remove_if_unused(const struct project *project)
{
	static const char *const parts[] = { "layers", "sessions", "trash", "garbage", "journal" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!tree_is_empty(project->dir, parts[i]))
			return;
	project_state_remove(project->store, project->state_path);
}

/*
 * The caller has the project pinned, and holds the upkeep lock, on its "sessions" directory.
 * `freed` is NULL in the background.
 */
static int tend(struct project *project, struct trash_limits limits, int64_t idle_since,
		uint64_t *freed, struct error *err)
{
	AUTO(error) not_flushed = { 0 };
	int flushed = flush(project, &not_flushed);
	int r = trim_trash(project, limits, err);

	if (r >= 0 && !pin_alone(project)) {
		refuse(err, EBUSY, "another command is using '%s', so its layers were not swept",
		       quote(project->path));
		r = hint(err, "run 'session gc' again when that has ended");
	}
	if (r >= 0)
		r = gc_sweep(project, idle_since, err);
	project_unpin(project);
	/* Only now, with no lock held that a command would wait for. */
	if (!freed)
		setpriority(PRIO_PROCESS, 0, 10);
	if (r >= 0)
		r = gc_empty(project, freed, err);
	if (r >= 0 && lock_fd(project->layers, LOCK_EX | LOCK_NB) == 0)
		remove_if_unused(project);
	project_unpin(project);
	if (r >= 0 && flushed < 0)
		*err = take(&not_flushed);
	return r ?: flushed;
}

static int take_turn(struct project *project, struct error *err)
{
	int r;

	project_unpin(project);
	r = lock_fd(project->sessions, LOCK_EX);
	if (r < 0)
		return fail(err, -r, "cannot lock '%s'", quote(project->state_path));
	return project_pin(project, err);
}

static bool was_removed(const struct project *project)
{
	struct stat st;

	return fstat(project->dir, &st) < 0 || st.st_nlink == 0;
}

int upkeep_now(struct project *project, struct trash_limits limits, uint64_t *freed,
	       struct error *err)
{
	int r = take_turn(project, err);

	if (r >= 0 && !was_removed(project))
		r = tend(project, limits, INT64_MAX, freed, err);
	lock_fd(project->sessions, LOCK_UN);
	return r;
}

static void tend_quietly(const struct store *store, const char *path, struct trash_limits limits)
{
	AUTO(project) project = { 0 };
	AUTO(error) err = { 0 };
	AUTO_FD int queue = -1;

	if (project_open(&project, store, path, &err) < 0)
		return;
	/*
	 * One may wait for its turn. It will see whatever made a third start, so that one leaves.
	 */
	queue = open_or_make_dir(project.dir, "garbage");
	if (queue >= 0 && lock_fd(queue, LOCK_EX | LOCK_NB) < 0)
		return;
	if (take_turn(&project, &err) < 0 || was_removed(&project))
		return;
	close_fd(&queue);
	tend(&project, limits, time(NULL) - (int64_t)(limits.max_age / 1000), NULL, &err);
}

/* Projects that nobody works on any more get their turn once a day. */
static void tend_others_daily(const struct store *store, struct trash_limits limits)
{
	AUTO(strings) paths = { 0 };
	AUTO(error) err = { 0 };
	struct stat st;

	if (tree_stat(store->dir, "format", &st) < 0 || st.st_mtime > time(NULL) - DAY ||
	    tree_set_mtime(store->dir, "format", clock_now(CLOCK_REALTIME)) < 0)
		return;
	store_projects(store, &paths, &err);
	list_each (path, &paths)
		tend_quietly(store, *path, limits);
}

static void leave_terminal(void)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	setsid();
	for (int stream = 0; stream < 3; stream++)
		dup2(null, stream);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void upkeep_in_background(struct project *project, struct trash_limits limits)
{
	const struct store *store = project->store;
	AUTO_FD int busy = tree_open(store->dir, "projects", O_RDONLY | O_DIRECTORY);

	project_unlock(project);
	project_unpin(project);
	/* If there can be no process now, the next command's will do the work. */
	if (busy < 0 || lock_fd(busy, LOCK_SH) < 0 || fork() != 0)
		return;
	leave_terminal();
	close_other_fds((int[]){ busy, store->dir }, 2);
	if (chdir("/") == 0) {
		tend_quietly(store, project->path, limits);
		tend_others_daily(store, limits);
	}
	_exit(0);
}
