/* How much of the machine a session may use: the settings 'memory', 'cpus', 'pids' and 'disk'. */
#pragma once

#include "session/config/keys.h"
#include "session/util/units.h"

enum resource {
	RESOURCE_MEMORY, /* in bytes, with the files in /tmp */
	RESOURCE_CPUS,	 /* in hundredths of a processor */
	RESOURCE_PIDS,	 /* processes and threads */
	RESOURCE_DISK,	 /* in bytes */
	RESOURCE_COUNT,
};

#define ONE_CPU 100

struct limits {
	uint64_t of[RESOURCE_COUNT]; /* 0 for none */
};

/* Each fills a uint64_t, and takes "none" for 0. */
extern const struct value_type memory_limit, cpus_limit, pids_limit, disk_limit;

/* The name of its setting and of its option. */
const char *resource_name(enum resource resource);
/* As one would write it in a setting: "2.0 GB", "1.5", "500". */
struct short_text show_amount(enum resource resource, uint64_t amount);

/* The processes and threads that a session may have if 'pids' is not set. */
uint64_t default_pids(void);
/* Whether a limit of `amount` allows no more than `limits` do. */
bool limit_tightens(const struct limits *limits, enum resource resource, uint64_t amount);
