/* Threads for calls that block, such as getaddrinfo(), so that the event loop never waits. */
#pragma once

#include "net/gateway/loop.h"

struct worker_task {
	void (*work)(void *context); /* on a thread of its own */
	void (*done)(void *context); /* then in the loop; may free the task */
	void *context;
	struct workers *workers;
	struct worker_task *next;
};

int workers_start(struct gateway_loop *loop);
/* A task is queued while all threads are busy. */
void workers_add(struct gateway_loop *loop, struct worker_task *task);
