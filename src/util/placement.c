#include "session/util/placement.h"

/* If the kernel has more processors than a set holds, both are empty, and nothing is moved. */
struct placement placement_find(void)
{
	struct placement placement = { 0 };

	sched_getaffinity(0, sizeof(placement.all), &placement.all);
	placement.others = placement.all;
	if (CPU_COUNT(&placement.all) > 1)
		CPU_CLR(sched_getcpu(), &placement.others);
	return placement;
}

void placement_move_away(const struct placement *placement, pid_t child)
{
	sched_setaffinity(child, sizeof(placement->others), &placement->others);
}

void placement_release(const struct placement *placement, pid_t child)
{
	sched_setaffinity(child, sizeof(placement->all), &placement->all);
}

int start_thread_beside(pthread_t *thread, void *(*run)(void *), void *argument)
{
	const struct placement placement = placement_find();
	pthread_attr_t attributes;
	int r;

	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(placement.others), &placement.others);
	r = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	/* The kernel may refuse the place, and the thread is needed all the same. */
	if (r != 0)
		return -pthread_create(thread, NULL, run, argument);
	pthread_setaffinity_np(*thread, sizeof(placement.all), &placement.all);
	return 0;
}
