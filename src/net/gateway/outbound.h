/* One connection out of the sandbox, as outbound.c and via-proxy.c share it. */
#pragma once

#include "net/gateway/fake-ip.h"
#include "net/gateway/relay.h"
#include "net/wire/socks.h"

struct outbound {
	struct relay relay;
	struct gateway_loop *loop;
	struct hostname host; /* as the agent gave it: a name, or else an address */
	uint16_t port;
	bool named, host_port;
	bool keepers;	      /* the keeper asked for it */
	struct address meant; /* what the agent connected to */
	bool meant_allowed; /* it is a name's real address, and is allowed even without the name */
	bool guessed;	    /* several names have that address, and `host` is the likeliest */
	struct addresses addresses;
	const struct proxy *proxy;
	enum socks_step socks_step;
	struct lookup lookup;
	struct dial dial;

	/* Why no address has worked so far. */
	enum net_verdict verdict;
	struct address refused;
	bool dialled;
};

/* Logs why, and resets the connection. `address` may be NULL. */
void outbound_give_up(struct outbound *conn, enum net_verdict verdict,
		      const struct address *address);
void outbound_go_direct(struct outbound *conn);
/* Once `relay.outer` leads to the server. */
void outbound_carry(struct outbound *conn);
/* Sends the keeper a struct link_dialled. */
bool outbound_answer_keeper(struct outbound *conn, int fd);

/* Connects to `conn->proxy`, and asks it for the server. */
void via_proxy_start(struct outbound *conn);
