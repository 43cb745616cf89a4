/*
 * The gateway: a confined process on the host that carries a session's connections. The sandbox
 * has no interface but loopback, so without the gateway nothing leaves it.
 */
#pragma once

#include "session/config/settings.h"
#include "session/net/netns-sockets.h"
#include "session/net/policy.h"
#include "session/net/proxy.h"

#include <sys/types.h>

/* Its files in the session's directory. */
#define NET_LOG "network.log"
#define NET_CONTROL "network.socket"

struct gateway_plan {
	struct net_policy policy;
	struct proxies proxies;
	struct host_ports host_ports;
	const struct ports *publish;   /* held at 127.0.0.1 from the start */
	const struct ports *callbacks; /* the same, but only while the agent listens, and if free */
	uint32_t seed;		       /* picks the session's address on the host's loopback */
};

/* A rule for loopback becomes a host port. Returns NULL, or what is wrong as a phrase. */
const char *gateway_plan_add(struct gateway_plan *plan, const struct rule *rule);
void gateway_plan_release(struct gateway_plan *plan);

struct gateway {
	pid_t pid;   /* 0 if there is none */
	int link;    /* for net_enter(); stays open here until gateway_stop() */
	bool failed; /* it had ended before it was stopped */
};

#define GATEWAY_INIT ((struct gateway){ .link = -1 })

/* Forks it, with its files in `dir`. It dies with the calling thread. */
int gateway_start(struct gateway *gateway, struct gateway_plan *plan, int dir, struct error *err);
/* Gives it a moment to deliver what the agent sent last, and waits for it. */
void gateway_stop(struct gateway *gateway);
