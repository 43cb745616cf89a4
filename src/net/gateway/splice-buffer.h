/*
 * Moving bytes from one socket to another, in memory that does not grow with the connections. A
 * slow reader holds its writer back, as it would without a gateway.
 */
#pragma once

#include "session/net/http.h"

/* All zeroes is an empty one. */
struct splice_buffer {
	struct pipe *pipe; /* borrowed while it holds bytes */
	size_t len;	   /* bytes that wait to be sent */
};

/* Returns how many bytes now wait, 0 at the end of the data, or an error. */
int splice_buffer_fill(struct splice_buffer *buffer, int from);
/* Call it right after a fill that found bytes. Returns -EAGAIN if some remain unsent. */
int splice_buffer_flush(struct splice_buffer *buffer, int from, int to);
void splice_buffer_release(struct splice_buffer *buffer);

/* A socket's first bytes, up to HEAD_MAX, which stay unread. Valid until the next call here. */
struct span splice_buffer_peek(int from);
/* Drops bytes that have been peeked at. */
void splice_buffer_skip(int from, size_t len);
