/* Stopping every other process of a sandbox, from its init. */
#pragma once

#include "session/util/error.h"
#include "session/util/list.h"

#include <sys/types.h>

/* The processes that were running, parents first. All zeroes is none. */
struct standstill {
	LIST_OF(pid_t);
};

/* Returns once none runs. After a failure too, standstill_release() must follow. */
int standstill_begin(struct standstill *standstill, struct error *err);
/* Lets them go on. What was stopped before stays so. */
void standstill_release(struct standstill *standstill);
