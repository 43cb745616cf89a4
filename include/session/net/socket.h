/* TCP sockets, none of which blocks. */
#pragma once

#include "session/net/address.h"

/* Tables with a row for each family have IPv4 first. */
#define FAMILIES 2

static inline struct address family_loopback(size_t family)
{
	return family ? LOOPBACK6 : LOOPBACK4;
}

/* A socket of the address's family, in the caller's network namespace. */
int socket_open(struct address address);
/* Takes over `fd`, which may be an error, and returns it listening. */
int socket_listen(int fd, struct address address, uint16_t port);
/* Succeeds once the connection is under way. */
int socket_connect(int fd, struct address address, uint16_t port);
int socket_accept(int listener);
/* Returns and clears its pending error. */
int socket_error(int fd);
struct address socket_name(int fd, uint16_t *port);
void socket_set(int fd, int level, int option, int value);
/* Closes it so that the peer sees an error, and not the end of the data. */
void socket_reset(int *fd);
