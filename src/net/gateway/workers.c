#include "net/gateway/workers.h"

#include "session/util/io.h"

#include <pthread.h>

#define THREADS_MAX 32
#define STACK_SIZE (512 << 10)

/* Only the loop touches this. Threads send their task's address through the pipe. */
struct workers {
	int finished[2];
	size_t running;
	struct worker_task *waiting, **last;
	pthread_attr_t attributes;
};

static void *run_task(void *context)
{
	struct worker_task *task = context;

	task->work(task->context);
	if (write_all(task->workers->finished[1], &task, sizeof(task)) < 0)
		abort();
	return NULL;
}

static void start_waiting(struct workers *workers)
{
	while (workers->waiting && workers->running < THREADS_MAX) {
		struct worker_task *task = workers->waiting;
		pthread_t thread;

		workers->waiting = task->next;
		if (!workers->waiting)
			workers->last = &workers->waiting;
		workers->running++;
		/* At the user's limit on processes, to stall is better than to fail. */
		if (pthread_create(&thread, &workers->attributes, run_task, task) != 0)
			run_task(task);
	}
}

static void on_finished(int fd, short what UNUSED, void *context)
{
	struct workers *workers = context;
	struct worker_task *task;

	if (read(fd, &task, sizeof(task)) != sizeof(task))
		return;
	workers->running--;
	task->done(task->context);
	start_waiting(workers);
}

int workers_start(struct gateway_loop *loop)
{
	struct workers *workers = loop->workers = xcalloc(1, sizeof(*workers));

	workers->last = &workers->waiting;
	pthread_attr_init(&workers->attributes);
	pthread_attr_setdetachstate(&workers->attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&workers->attributes, STACK_SIZE);
	if (pipe2(workers->finished, O_CLOEXEC) < 0)
		return or_errno(-1);
	event_add(
		loop_event(loop, workers->finished[0], EV_READ | EV_PERSIST, on_finished, workers),
		NULL);
	return 0;
}

void workers_add(struct gateway_loop *loop, struct worker_task *task)
{
	struct workers *workers = loop->workers;

	task->workers = workers;
	task->next = NULL;
	*workers->last = task;
	workers->last = &task->next;
	start_waiting(workers);
}
