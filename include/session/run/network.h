/* A session's network: what its gateway lets through, and starting and stopping the gateway. */
#pragma once

#include "session/net/gateway.h"
#include "session/net/servers.h"
#include "session/ops/workspace.h"

struct profile;

struct network {
	struct gateway gateway;
	off_t log_start; /* where this run's part of the log begins; -1 without a gateway */
};

#define NETWORK_INIT                                     \
	{                                                \
		.gateway = GATEWAY_INIT, .log_start = -1 \
	}

/* Lists what a gateway lets through. Borrows from the settings and `profile`, which may be NULL. */
int network_plan(struct gateway_plan *plan, const struct settings *settings,
		 const struct profile *profile, const struct session *session, struct error *err);
/*
 * Starts the gateway if the mode has one, with its files in `dir`. Then `gateway.link` is for
 * net_enter(); else it is -1. The gateway is a fork that dies with the calling thread, so call
 * this while there are no other threads, and before reading any key.
 */
int network_start(struct network *network, enum net_mode mode, struct gateway_plan *plan, int dir,
		  struct error *err);
/* Once the sandbox has ended: lets the gateway deliver what was sent, and waits for it. */
void network_release(struct network *network);

/* Appends the rules for a host as the user writes it, "@npm" and its like included. */
int network_parse_host(const char *text, struct rules *rules, struct error *err);
