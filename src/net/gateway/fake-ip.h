/*
 * The names that the agent looks up, and what the host resolves them to. A name that has no public
 * IPv4 address to show gets a fake IP of its own: one that is not allowed, is private, or is known
 * only to the proxy. The destination of a connection then tells exactly which name it is for.
 */
#pragma once

#include "net/gateway/dial.h"

struct address names_fake_ip(struct gateway_loop *loop, const struct hostname *name);
/* The name that has this fake IP, or NULL. Valid until the next call of a names_*() function. */
const struct hostname *names_find(struct gateway_loop *loop, struct address fake_ip);

/* `code` is getaddrinfo()'s, and the addresses are empty unless it is 0. */
struct lookup {
	void (*done)(void *context, int code, const struct addresses *addresses);
	void *context;
	struct lookup *next;
};

/* Resolves a name or an address as the host does. `done` may be called before this returns. */
void names_look_up(struct gateway_loop *loop, const struct hostname *name, struct lookup *lookup);
