/* What a session uses of the machine, for `list` and `top`. */
#pragma once

#include "session/config/limits.h"
#include "session/store/session.h"

/* The socket in a session's directory on which its watchdog answers. */
#define USAGE_SOCKET "usage.socket"

/* Print the amounts with show_amount(). */
struct usage {
	uint64_t memory;
	uint64_t cpus; /* the average since someone last asked, or since the start */
	uint64_t pids;
	struct limits limits; /* those that the user set for this run */
	bool paused;	      /* the disk is nearly full, or the session is past its 'disk' limit */
};

/*
 * Asks a running session, which takes about 0.1 ms and 0.05 ms for each process. Returns false,
 * and leaves zeroes, if the session does not run or does not answer within half a second.
 */
bool usage_read(const struct session *session, struct usage *usage);

/* The bytes that a session does not share with its base. It walks all that the session wrote. */
uint64_t usage_of_disk(const struct session *session);
/* The same without the session's directory, which has its logs. */
uint64_t usage_of_layers(const struct session *session);
