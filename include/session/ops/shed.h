/*
 * The trash makes room by shedding (deleting) what can be rebuilt: the caches, packages and build
 * output that git ignores. It never sheds anything else, nor anything that a session or a base
 * still uses. A session that comes back sees those paths as they were at an earlier time, or not at
 * all.
 *
 * Call trash_measure() after project_pin(), and then trash_shed(). Each takes the project lock
 * for a moment, and gives it up.
 */
#pragma once

#include "session/store/trash.h"

/* In bytes. A layer counts for the newest entry that has it. */
struct disk_usage {
	uint64_t size;
	uint64_t rebuildable; /* the part of `size` that can be shed */
};

struct measured_entry {
	struct disk_usage usage;
	struct stack layers; /* those that count for it */
	int64_t created;     /* in seconds */
	int64_t ctime;
};

struct trash_usage {
	struct trash trash;
	struct measured_entry *entries; /* in the order of `trash` */
	struct disk_usage total;
	bool damaged; /* a record cannot be read, so any layer may be in use */
};

int trash_measure(struct trash_usage *measured, struct project *project, struct error *err);
/* Sheds the entry at `first` and all older ones. Does nothing if one has changed since. */
int trash_shed(const struct trash_usage *measured, size_t first, struct project *project,
	       struct error *err);
void trash_usage_release(struct trash_usage *measured);
