/* A session's network, for the commands: its gateway, its log and its servers. */
#pragma once

#include "session/net/gateway.h"
#include "session/net/servers.h"
#include "session/ops/workspace.h"

#include <stdio.h>

struct profile;

/* All zeroes is a network without a gateway. */
struct network {
	struct gateway gateway;
	off_t log_start;
};

/*
 * Starts the gateway if the settings' mode has one. Then `gateway.link` is for net_enter(); else
 * it is -1. `profile` may be NULL. The gateway is a fork that dies with the calling thread, so
 * call this while there are no other threads, and before reading any key.
 */
int network_start(struct network *network, const struct settings *settings,
		  const struct profile *profile, const struct session *session, struct error *err);
/* Once the sandbox has ended: lets the gateway deliver what was sent, and waits for it. */
void network_release(struct network *network);
/*
 * After network_release(), says which hosts were denied and how to allow them. `kept` tells
 * whether the session will still exist.
 */
void network_summarize(const struct network *network, const struct session *session, bool kept);

/* Appends the rules for a host as the user writes it, "@npm" and its like included. */
int network_parse_host(const char *text, struct rules *rules, struct error *err);

/*
 * Prints the connections that are logged from `*position` on, which starts at 0, and advances it.
 * To follow the log, call it again whenever NET_LOG in the session's directory changes. JSON is
 * an object a line.
 */
int network_show_log(const struct session *session, off_t *position, bool json, FILE *out,
		     struct error *err);
