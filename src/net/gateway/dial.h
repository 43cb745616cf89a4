/* Connecting to the first of several addresses that answers. */
#pragma once

#include "net/gateway/loop.h"

#define ADDRESSES_MAX 8

struct addresses {
	size_t len;
	struct address at[ADDRESSES_MAX];
};

struct dial {
	struct addresses addresses;
	uint16_t port;
	/* Returns the socket for an attempt, or an error to pass over that address. */
	int (*open)(void *context, struct address address);
	/* Gets the connection or an error, once, perhaps from dial_start(). May free the dial. */
	void (*done)(void *context, int fd);
	void *context;

	/* Zeroes to begin with. */
	struct gateway_loop *loop;
	struct event *attempts[ADDRESSES_MAX], *delay;
	size_t next, pending;
};

void dial_start(struct gateway_loop *loop, struct dial *dial);
