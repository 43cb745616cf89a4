/* Copying between two descriptors, as a step of a poll() loop. */
#pragma once

#include "session/util/memory.h"

#include <poll.h>

/* The descriptors are borrowed. With a negative `from` and nothing left to write, it is done. */
struct pump {
	int from, to;
	int failure; /* the errno of a write */
	size_t start, end;
	char bytes[65536];
};

void pump_begin(struct pump *pump, int from, int to);
bool pump_is_done(const struct pump *pump);
/* What pump_step() waits for. */
struct pollfd pump_event(const struct pump *pump);
void pump_step(struct pump *pump);
/* Delivers what a non-blocking `from` has now, without following a writer that goes on. */
void pump_drain(struct pump *pump);
