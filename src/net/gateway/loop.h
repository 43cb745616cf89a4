/* The running gateway: one event loop, and what its parts share. It ends by exiting. */
#pragma once

#include "session/net/gateway.h"
#include "session/net/log.h"

#include <event2/event.h>

/* Neither has a buffer, so these bound its memory. */
#define CONNECTIONS_MAX 4096
#define QUERIES_MAX 2048

struct gate {
	struct gateway_plan *plan;
	struct event_base *base;
	struct inner_sockets inner;
	struct net_log log;
	int routes; /* the host's */
	struct jobs *jobs;
	struct names *names;
	struct inbound *inbound;
	size_t connections, queries, spares_used;
	size_t senders; /* connections on which the agent may have more to send */
	bool stopping;
};

/* As event_new(), which can only fail for want of memory. */
ALLOCATOR struct event *gate_event(struct gate *gate, int fd, short what, event_callback_fn call,
				   void *context);
/* Adds it with a timeout. */
void event_add_ms(struct event *event, long milliseconds);
/* Frees it unless it is NULL, and leaves NULL. */
void event_drop(struct event **event);

/* Hands each connection to `taker`, which owns it. */
struct listener;
typedef void listener_taker(struct gate *gate, int fd, void *context);
struct listener *listener_start(struct gate *gate, int fd, listener_taker *taker, void *context);
int listener_fd(const struct listener *listener);
/* Closes its socket. Accepts NULL, and leaves it. */
void listener_drop(struct listener **listener);

/* A new socket inside the sandbox, to connect to that address with. */
int gate_inner_socket(struct gate *gate, struct address address);

/* Its parts, each of which starts listening. */
void resolver_start(struct gate *gate);
void outbound_start(struct gate *gate);
void requests_start(struct gate *gate, int listener);
/* Opens one more host port while the session runs; -ENOSPC once the spares are used up. */
int outbound_open_host_port(struct gate *gate, uint16_t port);
