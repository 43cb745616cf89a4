/* What crosses the link between a gateway and the sandbox's init: a message each way. */
#pragma once

#include "session/net/socket-factory.h"
#include "session/net/socket.h"

#define HOST_PORTS_MAX 64
/* How many can be opened during one run. */
#define SPARE_PORTS 8

/* Ports that the gateway takes on the sandbox's loopback. No service uses them. */
enum {
	REDIRECT_PORT = 1,
	NURSERY_PORT = 2
};

struct host_ports {
	size_t len;
	uint16_t at[HOST_PORTS_MAX];
};

/* Sockets in the sandbox's namespace, and nothing else. Those that are absent are negative. */
struct inner_sockets {
	int resolver; /* UDP */
	int census;   /* NETLINK_SOCK_DIAG */
	int filter;   /* NETLINK_NETFILTER, only to be closed */
	int redirected[FAMILIES];
	struct nursery nurseries[FAMILIES];
	int host_ports[HOST_PORTS_MAX][FAMILIES];
	int spares[SPARE_PORTS][FAMILIES]; /* unbound */
};

void inner_sockets_init(struct inner_sockets *sockets);
void inner_sockets_release(struct inner_sockets *sockets);
int inner_sockets_send(int link, const struct inner_sockets *sockets);
/* Waits for them. -EPIPE if the sandbox ended first. */
int inner_sockets_receive(int link, struct inner_sockets *sockets);
