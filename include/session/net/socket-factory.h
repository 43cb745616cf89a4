/*
 * Getting new sockets in a network namespace that the caller is not in. Only a process inside can
 * call socket() there. But accept() on a listener from inside returns a new socket of that
 * namespace, and connect() with AF_UNSPEC disconnects it, ready for reuse.
 */
#pragma once

#include "session/net/address.h"

struct socket_factory {
	int listener, client;
};

/* Called inside the namespace. On failure the caller still closes both sockets. */
int socket_factory_open(struct socket_factory *factory, struct address loopback, uint16_t port);
/* An unconnected socket of the factory's address family. It can connect, but not listen. */
int socket_factory_take(const struct socket_factory *factory);
