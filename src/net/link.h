/* What the gateway and the keeper say to each other. */
#pragma once

#include "session/net/policy.h"

/* On the gateway's control socket, this request makes the connection the keeper's link. */
#define LINK_REQUEST "keeper"

enum link_kind {
	LINK_SERVE, /* to the keeper: `fd` is the agent's connection to that server */
	LINK_DIAL, /* to the gateway: connect to that server as for the agent, and answer on `fd` */
	LINK_LOG,  /* to the gateway: log `verdict` */
};

struct link_message {
	int fd;
	enum link_kind kind;
	enum net_verdict verdict;
	struct hostname host; /* a name or an address */
	uint16_t port;
};

/*
 * The answer to LINK_DIAL is the connection. Without one, the gateway relays the stream on which it
 * has answered, as it must for plain HTTP through a proxy. If it cannot connect, it closes that.
 */
struct link_dialled {
	int fd;
};
