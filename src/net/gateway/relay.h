/*
 * One connection through the gateway: a socket inside the sandbox, one outside, and the bytes
 * between them. A relay ends by itself, and then frees its owner.
 */
#pragma once

#include "net/gateway/loop.h"
#include "net/gateway/splice-buffer.h"

struct relay;

struct flow {
	struct relay *relay;
	int from, to;
	struct splice_buffer buffer;
	struct event *readable, *writable;
	bool ended;
};

/*
 * Sees the first bytes of a socket, which stay unread. Returns false to see them again when there
 * are more; it must not once they are `final`. It may end the relay if it returns true.
 */
typedef bool relay_reader(void *owner, struct span bytes, bool final);

struct relay {
	struct gateway_loop *loop;
	void *owner;	  /* the allocation that holds the relay */
	int inner, outer; /* the owner sets them */
	struct flow out, in;
	bool broken; /* a write has failed */
	bool cut;    /* that socket was reset before the end of its data */
	struct event *timer;
	int ticks;

	struct event *awaited;
	relay_reader *reader;
	int timeout_seconds;
	size_t seen;
};

/* Returns false if there are too many; the relay is then still to be aborted. */
bool relay_init(struct relay *relay, struct gateway_loop *loop, void *owner);
/* Resets both sockets. */
void relay_abort(struct relay *relay);
/* Closes them quietly, once another process has taken over. */
void relay_leave(struct relay *relay);

/* Each starts one direction, once both sockets are set. */
void relay_carry_out(struct relay *relay);
void relay_carry_in(struct relay *relay);

/*
 * Shows a socket's first bytes to `reader` before they are relayed. The bytes are final after
 * `seconds` of silence; 0 waits for ever.
 */
void relay_await(struct relay *relay, int fd, int seconds, relay_reader *reader);
