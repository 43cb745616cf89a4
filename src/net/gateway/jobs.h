/* Calls that block, as the C library's resolver does, made beside the gateway's loop. */
#pragma once

#include "net/gateway/loop.h"

struct job {
	void (*work)(void *context); /* on a thread of its own */
	void (*done)(void *context); /* then in the loop; may free the job */
	void *context;
	struct jobs *jobs;
	struct job *next;
};

int jobs_start(struct gate *gate);
/* Jobs wait their turn while too many run. */
void jobs_add(struct gate *gate, struct job *job);
