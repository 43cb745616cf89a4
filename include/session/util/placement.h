/*
 * Having a new process or thread run beside its parent. Kernels that pack tasks, as those of
 * virtual machines may, let the two take turns on one processor for milliseconds while others idle.
 */
#pragma once

#include <pthread.h>
#include <sched.h>

struct placement {
	cpu_set_t all;	  /* where the parent may run */
	cpu_set_t others; /* without the processor that it runs on, unless that is the only one */
};

/* Call it just before the fork. */
struct placement placement_find(void);
/*
 * Confines the child to the other processors. Either of the two may run first, so both call it,
 * with what fork() returned.
 */
void placement_move_away(const struct placement *placement, pid_t child);
/* Lets the child run anywhere again. */
void placement_release(const struct placement *placement, pid_t child);

/* As pthread_create(), but the thread starts on another processor. Returns 0 or -errno. */
int start_thread_beside(pthread_t *thread, void *(*run)(void *), void *argument);
