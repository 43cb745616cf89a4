#include "session/util/parallel.h"

#include "session/util/list.h"
#include "session/util/placement.h"

#include <sys/param.h>

#define MAX_THREADS 16
#define MAX_BATCH 64

/* Starting a thread costs about as much as `jobs` jobs, so one starts for each that many. */
static const struct pace {
	size_t jobs, threads_per_processor;
} paces[] = {
	[JOBS_BRIEF] = { 24, 1 },
	[JOBS_ON_DISK] = { 6, 4 },
};

struct queue {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	LIST(void *) jobs;
	size_t added, busy, jobs_per_thread;
	pthread_t threads[MAX_THREADS];
	size_t started, allowed;
	queue_work *work;
	void *context;
	struct error *err;
	int result;
};

static size_t processors(void)
{
	cpu_set_t set;

	return sched_getaffinity(0, sizeof(set), &set) < 0 ? 1 : CPU_COUNT(&set);
}

static void *serve(void *pointer)
{
	struct queue *queue = pointer;

	pthread_mutex_lock(&queue->lock);
	while (queue->result == 0 && (queue->jobs.len || queue->busy)) {
		AUTO(error) err = { 0 };
		void *job;
		int r;

		if (!queue->jobs.len) {
			pthread_cond_wait(&queue->changed, &queue->lock);
			continue;
		}
		job = queue->jobs.at[--queue->jobs.len];
		queue->busy++;
		pthread_mutex_unlock(&queue->lock);
		r = queue->work(queue, job, queue->context, &err);
		pthread_mutex_lock(&queue->lock);
		queue->busy--;
		if (r < 0 && queue->result == 0) {
			queue->result = r;
			error_release(queue->err);
			*queue->err = take(&err);
		}
	}
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

void queue_add(struct queue *queue, void *job)
{
	pthread_mutex_lock(&queue->lock);
	*list_push(&queue->jobs) = job;
	if (++queue->added / queue->jobs_per_thread > queue->started && queue->result == 0 &&
	    queue->started < queue->allowed &&
	    start_thread_beside(&queue->threads[queue->started], serve, queue) == 0)
		queue->started++;
	pthread_cond_signal(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
}

int queue_run(enum jobs kind, void *first, queue_work *work, void *context, struct error *err)
{
	struct queue queue = {
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.jobs_per_thread = paces[kind].jobs,
		.allowed = MIN(processors() * paces[kind].threads_per_processor, MAX_THREADS) - 1,
		.work = work,
		.context = context,
		.err = err,
	};

	queue_add(&queue, first);
	serve(&queue);
	for (size_t i = 0; i < queue.started; i++)
		pthread_join(queue.threads[i], NULL);
	free(queue.jobs.at);
	return queue.result;
}

/* A loop is a queue of batches. Neighbours share a batch, as they tend to share a directory. */
struct loop {
	size_t count, batch;
	size_t *starts;
	int (*work)(size_t index, void *context, struct error *err);
	void *context;
};

static int run_batch(struct queue *queue, void *job, void *context, struct error *err)
{
	const struct loop *loop = context;
	const size_t *start = job;

	if (!start) {
		for (size_t i = howmany(loop->count, loop->batch); i--;) {
			loop->starts[i] = i * loop->batch;
			queue_add(queue, &loop->starts[i]);
		}
		return 0;
	}
	for (size_t i = *start; i < MIN(*start + loop->batch, loop->count); i++) {
		int r = loop->work(i, loop->context, err);

		if (r < 0)
			return r;
	}
	return 0;
}

int parallel_for(size_t count, int (*work)(size_t index, void *context, struct error *err),
		 void *context, struct error *err)
{
	size_t batch = MIN(count / (MAX_THREADS * paces[JOBS_BRIEF].jobs / 4) + 1, MAX_BATCH);
	AUTO_FREE size_t *starts = xcalloc(howmany(count, batch), sizeof(*starts));
	struct loop loop = { count, batch, starts, work, context };

	return queue_run(JOBS_BRIEF, NULL, run_batch, &loop, err);
}
