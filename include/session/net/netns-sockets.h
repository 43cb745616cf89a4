/*
 * A socket stays in the network namespace where it was created. So init creates the gateway's
 * sockets inside the sandbox and passes them out. Two messages cross the link: the gateway sends a
 * struct host_ports, and init answers with a struct netns_sockets.
 */
#pragma once

#include "session/net/socket-factory.h"
#include "session/net/socket.h"

#define HOST_PORTS_MAX 64
/* How many host ports 'session allow' can add during one run. */
#define SPARE_PORTS 8

/* Ports that the gateway takes on the sandbox's loopback. No service uses them. */
enum {
	REDIRECT_PORT = 1,
	FACTORY_PORT = 2
};

struct host_ports {
	size_t len;
	uint16_t at[HOST_PORTS_MAX];
};

/* Holds only descriptors, so that it can be sent as an array. Absent ones are negative. */
struct netns_sockets {
	int resolver; /* UDP */
	int resolver_tcp;
	int sock_diag; /* NETLINK_SOCK_DIAG */
	int filter;    /* NETLINK_NETFILTER, only to be closed */
	int redirected[FAMILIES];
	struct socket_factory factories[FAMILIES];
	int host_ports[HOST_PORTS_MAX][FAMILIES];
	int spares[SPARE_PORTS][FAMILIES]; /* unbound */
};

void netns_sockets_init(struct netns_sockets *sockets);
void netns_sockets_release(struct netns_sockets *sockets);
int netns_sockets_send(int link, const struct netns_sockets *sockets);
/* Waits for them. -EPIPE if the sandbox ended first. */
int netns_sockets_receive(int link, struct netns_sockets *sockets);
