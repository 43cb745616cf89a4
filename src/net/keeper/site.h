/*
 * One server that has a key, as the keeper stands in for it. libmicrohttpd serves each of the
 * agent's connections on a thread of its own, so the code for a request may block.
 */
#pragma once

#include "net/keeper/authority.h"
#include "net/keeper/rewrite.h"
#include "session/net/policy.h"

#include <pthread.h>

/* What all sites share. */
struct keeper {
	int link; /* to the gateway */
	struct keyring keys;
	struct authorities authorities;
	struct buffer
		roots; /* in PEM: what libcurl trusts, besides its directory of certificates */
};

/* It lasts as long as the keeper. */
struct site {
	const struct keeper *keeper;
	struct origin origin;
	struct MHD_Daemon *daemon;
	pthread_mutex_t lock;
	LIST(CURLM *) idle; /* each may have a connection to the real server */
};

/* NULL if the server has no key, or cannot be served. */
struct site *site_start(const struct keeper *keeper, const struct hostname *host, uint16_t port);
/* Takes over one of the agent's connections. */
void site_serve(struct site *site, int fd);

/* Waits for the gateway to connect to the real server, if its policy allows that. */
int site_dial(const struct site *site);
void site_log(const struct site *site, enum net_verdict verdict);
