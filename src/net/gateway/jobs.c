#include "net/gateway/jobs.h"

#include "session/util/io.h"

#include <pthread.h>

#define THREADS_MAX 32
#define STACK_SIZE (512 << 10)

/* Only the loop touches this. Threads send their job's address through the pipe. */
struct jobs {
	int finished[2];
	size_t running;
	struct job *waiting, **last;
	pthread_attr_t attributes;
};

static void *run_job(void *context)
{
	struct job *job = context;

	job->work(job->context);
	if (write_all(job->jobs->finished[1], &job, sizeof(job)) < 0)
		abort();
	return NULL;
}

static void start_waiting(struct jobs *jobs)
{
	while (jobs->waiting && jobs->running < THREADS_MAX) {
		struct job *job = jobs->waiting;
		pthread_t thread;

		jobs->waiting = job->next;
		if (!jobs->waiting)
			jobs->last = &jobs->waiting;
		jobs->running++;
		/* At the user's limit on processes, to stall is better than to fail. */
		if (pthread_create(&thread, &jobs->attributes, run_job, job) != 0)
			run_job(job);
	}
}

static void on_finished(int fd, short what UNUSED, void *context)
{
	struct jobs *jobs = context;
	struct job *job;

	if (read(fd, &job, sizeof(job)) != sizeof(job))
		return;
	jobs->running--;
	job->done(job->context);
	start_waiting(jobs);
}

int jobs_start(struct gate *gate)
{
	struct jobs *jobs = gate->jobs = xcalloc(1, sizeof(*jobs));

	jobs->last = &jobs->waiting;
	pthread_attr_init(&jobs->attributes);
	pthread_attr_setdetachstate(&jobs->attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&jobs->attributes, STACK_SIZE);
	if (pipe2(jobs->finished, O_CLOEXEC) < 0)
		return or_errno(-1);
	event_add(gate_event(gate, jobs->finished[0], EV_READ | EV_PERSIST, on_finished, jobs),
		  NULL);
	return 0;
}

void jobs_add(struct gate *gate, struct job *job)
{
	struct jobs *jobs = gate->jobs;

	job->jobs = jobs;
	job->next = NULL;
	*jobs->last = job;
	jobs->last = &job->next;
	start_waiting(jobs);
}
