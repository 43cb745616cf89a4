/* The running gateway: one event loop, and what its parts share. It ends by exiting. */
#pragma once

#include "session/net/gateway.h"
#include "session/net/log.h"

#include <event2/event.h>

/* Connections have no buffers of their own, so these limits bound the memory. */
#define CONNECTIONS_MAX 4096
#define QUERIES_MAX 2048

/* A server whose connections go to the keeper. */
struct kept_server {
	struct rule rule, resolved; /* see gateway_resolve_alias() */
};

struct gateway_loop {
	struct gateway_plan *plan;
	struct event_base *base;
	struct netns_sockets inner;
	struct net_log log;
	int routes; /* the host's */
	struct workers *workers;
	struct names *names;
	struct answers *answers;
	struct inbound *inbound;
	struct event *keeper; /* awaits its link; NULL if there is no keeper */
	LIST(struct kept_server) kept;
	size_t connections, queries, spares_used;
	size_t senders; /* connections on which the agent may have more to send */
	bool stopping;
};

/* As event_new(), which can only fail for want of memory. */
ALLOCATOR struct event *loop_event(struct gateway_loop *loop, int fd, short what,
				   event_callback_fn call, void *context);
/* Adds it with a timeout. */
void event_add_ms(struct event *event, long milliseconds);
/* Frees it unless it is NULL, and leaves NULL. */
void event_drop(struct event **event);

/* Hands each connection to `on_accept`, which owns it. */
struct listener;
typedef void accept_fn(struct gateway_loop *loop, int fd, void *context);
struct listener *listener_start(struct gateway_loop *loop, int fd, accept_fn *on_accept,
				void *context);
int listener_fd(const struct listener *listener);
/* Closes its socket. Accepts NULL, and leaves it. */
void listener_drop(struct listener **listener);

/* A new socket inside the sandbox, to connect to that address with. */
int loop_inner_socket(struct gateway_loop *loop, struct address address);

/* Its parts, each of which starts listening. */
void resolver_start(struct gateway_loop *loop);
void outbound_start(struct gateway_loop *loop);
void requests_start(struct gateway_loop *loop, int listener);
/* Opens one more host port while the session runs; -ENOSPC once the spares are used up. */
int outbound_open_host_port(struct gateway_loop *loop, uint16_t port);
/* Connects to a server under the agent's policy, and answers the keeper on `fd` (link.h). */
void outbound_dial(struct gateway_loop *loop, int fd, const struct hostname *host, uint16_t port);
