/*
 * New sockets in a network namespace that the caller is not in. Only a process inside can create
 * one, but a listener there yields one for each connection, and a connection can be dissolved.
 */
#pragma once

#include "session/net/address.h"

struct nursery {
	int listener, seed;
};

/* Called inside the namespace. On failure the caller still closes both. */
int nursery_open(struct nursery *nursery, struct address loopback, uint16_t port);
/* An unconnected socket of the nursery's family. It can connect, but not listen. */
int nursery_socket(const struct nursery *nursery);
