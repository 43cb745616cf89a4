/* Telling the user of a denied host, and of a new server, while the command runs. */
#pragma once

#include "session/run/run.h"

/* All zeroes is the state at the start of a run. */
struct network_news {
	off_t position;		       /* in the log */
	struct strings hosts, servers; /* those that were told */
};

/*
 * Call it when the gateway's `news` is readable. It tells the terminal and the hook "attention" of
 * each host and server once, and only of the first few, since the agent decides how many there are.
 */
void network_news_tell(struct network_news *news, const struct run *run);
void network_news_release(struct network_news *news);
