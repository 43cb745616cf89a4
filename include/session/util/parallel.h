/* Work spread over the processors. No thread outlives the call that started it. */
#pragma once

#include "session/util/error.h"

#include <sys/types.h>

/* Calls `work` for each index below `count`, in any order, and stops at the first failure. */
int parallel_for(size_t count, int (*work)(size_t index, void *context, struct error *err),
		 void *context, struct error *err);

enum jobs {
	JOBS_BRIEF,
	JOBS_ON_DISK, /* they wait for reads, of which a disk serves many at a time */
};

/* The same for jobs that find more jobs, as directories do. */
struct queue;
typedef int queue_work(struct queue *queue, void *job, void *context, struct error *err);
int queue_run(enum jobs kind, void *first, queue_work *work, void *context, struct error *err);
void queue_add(struct queue *queue, void *job);
