/* Stopping every other process of a sandbox, from its init. */
#pragma once

#include "session/util/error.h"
#include "session/util/list.h"

#include <sys/types.h>

/* The processes that were running, parents first. All zeroes is none. */
struct stopped_processes {
	LIST_OF(pid_t);
};

/* Returns once no process runs. Call resume_processes() afterwards, even after a failure. */
int pause_processes(struct stopped_processes *stopped, struct error *err);
/* The same, but it gives up soon, and spares traced processes: a debugger would report the stop. */
void pause_processes_briefly(struct stopped_processes *stopped);
/* A process that was already stopped before the pause, as by Ctrl-Z, stays stopped. */
void resume_processes(struct stopped_processes *stopped);
