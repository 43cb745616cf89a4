/* Writing the layer of a freeze. */
#include "fs/freeze-file.h"
#include "fs/scan.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/statvfs.h>

/* How many entries of a directory a thread copies at a time. */
#define BATCH_SIZE 64
#define PROGRESS_INTERVAL (NANOSECONDS / 10)

/* A directory, which is queued once for each batch. */
struct job {
	char *path;
	const struct manifest_entry *entry;
	struct listing *listing;
	const struct listing *old; /* or NULL */
	uint32_t begun;
	_Atomic uint32_t ended;
};

struct writer {
	struct freeze *freeze;
	int layer;
	_Atomic uint64_t done;
	pthread_mutex_t lock; /* of the rest */
	int64_t reported;
	LIST(struct job *) jobs;
};

static void writer_release(struct writer *writer)
{
	list_each (job, &writer->jobs) {
		free((*job)->path);
		free(*job);
	}
	free(writer->jobs.at);
}

static void count_progress(struct writer *writer, const struct manifest_entry *entry)
{
	const struct freeze *freeze = writer->freeze;
	uint64_t total = freeze->new.header.weight;
	int64_t now;

	writer->done += freeze_cost(freeze, entry);
	if (!freeze->rules->progress || pthread_mutex_trylock(&writer->lock) != 0)
		return;
	now = clock_now(CLOCK_MONOTONIC_COARSE);
	if (now - writer->reported >= PROGRESS_INTERVAL && writer->done < total) {
		writer->reported = now;
		freeze->rules->progress(MIN(writer->done, total - 1), total);
	}
	pthread_mutex_unlock(&writer->lock);
}

static int make_subdirectory(struct queue *queue, struct writer *writer, const struct job *job,
			     int to, const struct manifest_entry *entry)
{
	const char *name = entry_name(job->listing, entry);
	int r = tree_mkdir(to, name, S_IRWXU);
	struct job *child;

	if (r < 0)
		return r;
	child = xcalloc(1, sizeof(*child));
	child->path = path_join(job->path, name);
	child->entry = entry;
	child->listing = listing_child(job->listing, entry);
	child->old = listing_child(job->old, listing_find(job->old, name));
	pthread_mutex_lock(&writer->lock);
	*list_push(&writer->jobs) = child;
	pthread_mutex_unlock(&writer->lock);
	queue_add(queue, child);
	return 0;
}

static int make_whiteouts(const struct job *job, int to)
{
	const struct listing *old = job->old;

	for (uint32_t i = 0; old && i < old->count; i++) {
		int r;

		if (!entry_was_removed(job->listing, old, &old->entries[i]))
			continue;
		r = tree_whiteout(to, entry_name(old, &old->entries[i]));
		if (r < 0)
			return r;
	}
	return 0;
}

/* Whiteouts come after the copies, which may omit files that the old base has. */
static int finish_directory(const struct freeze *freeze, const struct job *job, int from, int to)
{
	int r = freeze_databases(freeze, from, to, job->listing);

	if (r < 0)
		return r;
	r = make_whiteouts(job, to);
	return r < 0 ? r : entry_stamp(job->entry, to);
}

static int write_batch(struct queue *queue, void *pointer, void *context, struct error *err)
{
	struct writer *writer = context;
	struct job *job = pointer;
	struct listing *listing = job->listing;
	uint32_t first = job->begun++ * BATCH_SIZE, end = MIN(first + BATCH_SIZE, listing->count);
	AUTO_FD int from = tree_open(writer->freeze->source, job->path, O_PATH | O_DIRECTORY);
	AUTO_FD int to = tree_open(writer->layer, job->path, O_RDONLY | O_DIRECTORY);
	int r;

	if (to < 0)
		return fail(err, -to, "cannot copy '%s/'", quote(job->path));
	if (end < listing->count)
		queue_add(queue, job);
	for (uint32_t i = first; i < end; i++) {
		struct manifest_entry *entry = &listing->entries[i];
		const struct listing *child = listing_child(listing, entry);
		const char *name = entry_name(listing, entry);

		if (child ? !child->stale : !listing->owned || !entry_awaits_copy(entry))
			continue;
		r = child ? make_subdirectory(queue, writer, job, to, entry)
			  : freeze_file(writer->freeze, from, to, name, entry);
		if (r < 0) {
			AUTO_FREE char *path = path_join(job->path, name);

			return fail(err, -r, "cannot copy '%s'", quote(path));
		}
		count_progress(writer, entry);
	}
	if (++job->ended * BATCH_SIZE < listing->count)
		return 0;
	r = finish_directory(writer->freeze, job, from, to);
	return r < 0 ? fail(err, -r, "cannot copy '%s/'", quote(job->path)) : 0;
}

static int check_space(int layer, uint64_t needed, struct error *err)
{
	struct statvfs fs;
	uint64_t available;

	if (fstatvfs(layer, &fs) < 0)
		return fail(err, errno, "cannot measure the store's free space");
	available = (uint64_t)fs.f_bavail * fs.f_frsize;
	if (needed <= available)
		return 0;
	refuse(err, ENOSPC, "it needs %s, and the store's filesystem has %s free",
	       show_size(needed).text, show_size(available).text);
	return hint(err, "'session gc' frees space; XDG_STATE_HOME moves the store");
}

int freeze_write(struct freeze *freeze, int layer, struct error *err)
{
	struct manifest *new = &freeze->new;
	struct job root = { (char *)"", &new->header.root, &new->root, &freeze->old->root };
	AUTO(writer)
	writer = {
		.freeze = freeze,
		.layer = layer,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.reported = clock_now(CLOCK_MONOTONIC_COARSE),
	};
	int r = check_space(layer, new->header.weight, err);

	/* The last report of progress is due even after a failure, because it clears the display.
	 */
	if (r == 0)
		r = queue_run(JOBS_ON_DISK, &root, write_batch, &writer, err);
	if (freeze->rules->progress)
		freeze->rules->progress(new->header.weight, new->header.weight);
	return r;
}
