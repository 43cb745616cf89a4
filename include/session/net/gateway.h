/*
 * A session's network. The sandbox has no interface but loopback, so nothing leaves it except
 * through the gateway, a confined process on the host. The gateway answers DNS queries, checks each
 * TCP connection against the policy (policy.h), logs it (log.h), and relays its bytes. It also
 * makes the agent's servers reachable from the host (servers.h).
 *
 * The order of calls:
 *   gateway_plan_add()  once for each allowed host, after proxies_load()
 *   gateway_start()     forks the gateway
 *   net_enter()         in the sandbox's init, with `gateway.link` (inside.h)
 *   gateway_stop()      once the sandbox has ended
 *
 * A connection takes this path. The agent looks a name up and gets its public addresses, or else a
 * fake IP (gateway/resolver.c). It connects to one, and nftables redirects the connection to the
 * gateway (redirect.c). The gateway maps the address back to the name, resolves the name, checks
 * the policy and connects (gateway/outbound.c). A connection to a host that has a key goes to the
 * keeper instead (keeper.h).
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
	const struct ports *publish;   /* listened on at the host's 127.0.0.1 from the start */
	const struct ports *callbacks; /* the same, but only while the agent listens, and if free */
	uint32_t seed;		       /* picks the session's address on the host's loopback */
};

/* A rule for loopback becomes a host port. Returns NULL, or what is wrong as a phrase. */
const char *gateway_plan_add(struct gateway_plan *plan, const struct rule *rule);
/*
 * A name that /etc/hosts gives to loopback never reaches the gateway. So the user's rule for such a
 * name and a port stands for its address. Any other rule is returned as it is.
 */
struct rule gateway_resolve_alias(struct rule rule);
void gateway_plan_release(struct gateway_plan *plan);

/* The log has a new denial, or the agent has a new server. */
#define NEWS_DENIAL UINT64_C(1)
#define NEWS_SERVER (UINT64_C(1) << 32)

struct gateway {
	pid_t pid;   /* 0 if there is none */
	int link;    /* for net_enter(); stays open here until gateway_stop() */
	int news;    /* an eventfd, to which it adds NEWS_DENIAL and NEWS_SERVER */
	bool failed; /* it had ended before it was stopped */
};

#define GATEWAY_INIT ((struct gateway){ .link = -1, .news = -1 })

/* Forks the gateway, with its log and control socket in `dir`. It dies with the calling thread. */
int gateway_start(struct gateway *gateway, struct gateway_plan *plan, int dir, struct error *err);
/* Gives the gateway two seconds to deliver what the agent sent last, then kills and reaps it. */
void gateway_stop(struct gateway *gateway);
