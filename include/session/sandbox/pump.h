/* A buffered copy from one descriptor to another, driven by a poll() loop. */
#pragma once

#include "session/util/memory.h"

#include <poll.h>

/* The descriptors are borrowed. A pump is done when `from` is -1 and its buffer is empty. */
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
/* Copies what a non-blocking `from` holds now. A writer that never stops cannot prolong this. */
void pump_drain(struct pump *pump);
