/* Counting and measuring the processes of a sandbox, from its init. Init itself is left out. */
#pragma once

#include "session/util/list.h"

#include <sys/types.h>

struct member {
	pid_t pid, group;
	/* From census_measure(). */
	pid_t parent;
	char name[16];
	uint64_t memory;  /* its private pages, in memory or in swap */
	uint64_t shared;  /* its pages of shared memory and of files in a tmpfs */
	ino_t namespace;  /* of its mounts */
	uint64_t mounted; /* in the tmpfs mounts of a nested sandbox; only its first process has
			     this */
};

struct census {
	LIST_OF(struct member);
	uint64_t cpu_time; /* from census_measure(): in milliseconds, with that of the dead */
};

/* Opens no file for a process, so it is quick even among thousands that all want the processor. */
void census_take(struct census *census);
uint64_t census_count_threads(const struct census *census);
/* Job leaders get no memory. A page that several processes share since a fork counts for each. */
void census_measure(struct census *census);
/* Divides each such page among them. That takes about 13 ms for each GB. */
void census_refine(struct census *census);
/* With the files in /tmp, and in any other tmpfs. */
uint64_t census_memory(const struct census *census);
/* The bytes written to disks, with those of the dead. UINT64_MAX if a process does not tell. */
uint64_t census_written(const struct census *census);
void census_release(struct census *census);
