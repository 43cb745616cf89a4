#include "session/ops/maintenance.h"

#include "session/journal/journal.h"
#include "session/ops/shed.h"
#include "session/sandbox/writable-system.h"
#include "session/store/gc.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>

#define DAY 86400
/* How long to wait for other commands to unpin the project. The next maintenance tries again. */
#define PIN_ATTEMPTS 100
#define PIN_PAUSE_US 20000
/* So many entries may fill the trash with what can be rebuilt. Older ones get only a share. */
#define RECENT_ENTRIES 2
#define OLD_SHARE 100

static int64_t oldest_time(struct trash_limits limits)
{
	return time(NULL) - (int64_t)(limits.max_age / 1000);
}

/* The oldest go first, since undo goes back in order. The newest always stays. */
static int evict_expired(struct project *project, struct trash_limits limits, struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = project_lock(project, err);

	if (r < 0)
		return r;
	if (!journal_exists(project))
		r = trash_list(&trash, project, err);
	list_each_reverse (entry, &trash) {
		struct stat st;

		if (entry->number == trash.at[0].number ||
		    tree_stat(trash.dir, entry->name, &st) < 0 ||
		    st.st_mtime >= oldest_time(limits))
			break;
		project_dispose(project, trash.dir, entry->name);
	}
	project_unlock(project);
	return r;
}

/* How many of the newest entries keep their caches, packages and build output. */
static size_t entries_to_spare(const struct trash_usage *measured, uint64_t room)
{
	const struct trash *trash = &measured->trash;
	uint64_t work = measured->total.size - measured->total.rebuildable, spared = 0;

	for (size_t i = 0; i < trash->len; i++) {
		spared += measured->entries[i].usage.rebuildable;
		/* The user has just been told that `commit --ignored` brings them. */
		if (i == 0 && trash_has(trash, &trash->at[i], "accepted"))
			continue;
		if (work + spared > room || (i >= RECENT_ENTRIES && spared > room / OLD_SHARE))
			return i;
	}
	return trash->len;
}

static int trim_trash(struct project *project, struct trash_limits limits, struct error *err)
{
	uint64_t room = store_is_nearly_full(project->store) ? 0 : limits.size;
	AUTO(trash_usage) measured = { 0 };
	int r = evict_expired(project, limits, err);

	if (r < 0)
		return r;
	r = trash_measure(&measured, project, err);
	if (r < 0)
		return r;
	return trash_shed(&measured, entries_to_spare(&measured, room), project, err);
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
	return write_epochs_flush(project, &marks.write_epochs, err);
}

static bool lock_layers_exclusively(struct project *project)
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
	static const char *const parts[] = { PROJECT_LAYERS, PROJECT_SESSIONS, PROJECT_TRASH,
					     PROJECT_GARBAGE, PROJECT_JOURNAL };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!tree_is_empty(project->dir, parts[i]))
			return;
	project_state_remove(project->store, project->state_path);
}

/* Unpins the project. `freed` is NULL in the background. */
static int reclaim(struct project *project, int64_t idle_since, uint64_t *freed, struct error *err)
{
	AUTO(error) second = { 0 };
	int r, emptied;

	if (lock_layers_exclusively(project)) {
		r = gc_sweep(project, idle_since, err);
	} else {
		refuse(err, EBUSY, "another command is using '%s', so its layers were not swept",
		       quote(project->path));
		r = hint(err, "run 'session gc' again when that has ended");
	}
	project_unpin(project);
	/* Only now, with no lock held that a command would wait for. */
	if (!freed)
		setpriority(PRIO_PROCESS, 0, 10);
	emptied = gc_empty(project, freed, r < 0 ? &second : err);
	return r < 0 ? r : emptied;
}

/*
 * The caller has the project pinned, and holds the maintenance lock, on its "sessions" directory. A
 * step that fails, as a full disk may make it, must not keep the later ones from making room.
 */
static int maintain(struct project *project, struct trash_limits limits, int64_t idle_since,
		    uint64_t *freed, struct error *err)
{
	AUTO(error) not_flushed = { 0 };
	AUTO(error) not_trimmed = { 0 };
	int flushed = flush(project, &not_flushed);
	int trimmed = trim_trash(project, limits, &not_trimmed);
	int r = reclaim(project, idle_since, freed, err);

	if (r >= 0 && flushed < 0)
		r = flush(project, err);
	if (r < 0)
		return r;
	if (lock_fd(project->layers, LOCK_EX | LOCK_NB) == 0)
		remove_if_unused(project);
	project_unpin(project);
	if (trimmed < 0)
		swap(err, &not_trimmed);
	return trimmed;
}

static int lock_maintenance(struct project *project, struct error *err)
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

int maintenance_now(struct project *project, struct trash_limits limits, uint64_t *freed,
		    struct error *err)
{
	int r = lock_maintenance(project, err);

	if (r >= 0 && !was_removed(project))
		r = maintain(project, limits, INT64_MAX, freed, err);
	lock_fd(project->sessions, LOCK_UN);
	return r;
}

int maintenance_empty_trash(struct project *project, size_t *removed, struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = trash_list(&trash, project, err);

	if (r < 0)
		return r;
	/* The oldest first, so that a kill leaves entries that can be undone in order. */
	list_each_reverse (entry, &trash) {
		r = trash_remove(project, &trash, entry, err);
		if (r < 0)
			return r;
	}
	*removed = trash.len;
	return 0;
}

static void maintain_quietly(const struct store *store, const char *path,
			     struct trash_limits limits)
{
	AUTO(project) project = { 0 };
	AUTO(error) err = { 0 };
	AUTO_FD int queue = -1;

	if (project_open(&project, store, path, &err) < 0)
		return;
	/* At most one process waits for the lock. It will do the work of any that start later. */
	queue = open_or_make_dir(project.dir, PROJECT_GARBAGE);
	if (queue >= 0 && lock_fd(queue, LOCK_EX | LOCK_NB) < 0)
		return;
	if (lock_maintenance(&project, &err) < 0 || was_removed(&project))
		return;
	close_fd(&queue);
	maintain(&project, limits, oldest_time(limits), NULL, &err);
}

/* Projects that nobody works on any more, and the system bases, get their turn once a day. */
static void maintain_others_daily(const struct store *store, struct trash_limits limits)
{
	AUTO(strings) paths = { 0 };
	AUTO(error) err = { 0 };
	AUTO(error) not_removed = { 0 };
	struct stat st;

	if (tree_stat(store->dir, STORE_FORMAT_FILE, &st) < 0 || st.st_mtime > time(NULL) - DAY ||
	    tree_set_mtime(store->dir, STORE_FORMAT_FILE, clock_now(CLOCK_REALTIME)) < 0)
		return;
	store_projects(store, &paths, &err);
	list_each (path, &paths)
		maintain_quietly(store, *path, limits);
	system_bases_remove_idle(store, oldest_time(limits), NULL, &not_removed);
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

void maintenance_in_background(struct project *project, struct trash_limits limits)
{
	const struct store *store = project->store;
	AUTO_FD int busy = tree_open(store->dir, STORE_PROJECTS, O_RDONLY | O_DIRECTORY);

	project_unlock(project);
	project_unpin(project);
	/* If there can be no process now, the next command's will do the work. */
	if (busy < 0 || lock_fd(busy, LOCK_SH) < 0 || fork() != 0)
		return;
	leave_terminal();
	close_other_fds((int[]){ busy, store->dir }, 2);
	if (chdir("/") == 0) {
		maintain_quietly(store, project->path, limits);
		maintain_others_daily(store, limits);
	}
	_exit(0);
}
