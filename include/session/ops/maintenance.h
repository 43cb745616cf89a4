/* Work that no command should wait for: flushing sessions, trimming the trash, freeing layers. */
#pragma once

#include "session/store/project.h"

struct trash_limits {
	uint64_t size;	  /* in bytes; past it, the trash sheds what can be rebuilt */
	uint64_t max_age; /* in milliseconds; only this evicts work */
};

/*
 * Starts a short-lived process for the work, which holds a shared lock on the store's
 * "projects" directory until it is done. Call it last, after any command that wrote.
 */
void maintenance_in_background(struct project *project, struct trash_limits limits);

/* Does the work now, and drops the bases that no session uses. Adds the space freed to `freed`. */
int maintenance_now(struct project *project, struct trash_limits limits, uint64_t *freed,
		    struct error *err);

/* Removes every entry of the trash for good. The caller holds the project lock. */
int maintenance_empty_trash(struct project *project, size_t *removed, struct error *err);
