/*
 * Moving bytes from one socket to another, in memory that does not grow with the connections. A
 * slow reader holds its writer back, as it would without a gateway.
 */
#pragma once

#include "session/net/http.h"

/* All zeroes is an empty one. */
struct passage {
	struct pipe *pipe; /* borrowed while it holds bytes */
	size_t len;	   /* bytes that wait to be sent */
};

/* Returns how many bytes now wait, 0 at the end of the data, or an error. */
int passage_fill(struct passage *passage, int from);
/* Follows at once on a fill that found some. -EAGAIN unless all have gone. */
int passage_flush(struct passage *passage, int from, int to);
void passage_release(struct passage *passage);

/* A socket's first bytes, up to HEAD_MAX, which stay unread. Valid until the next call here. */
struct span passage_peek(int from);
/* Drops bytes that have been peeked at. */
void passage_skip(int from, size_t len);
