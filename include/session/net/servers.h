/* The agent's servers, as the host reaches them. */
#pragma once

#include "session/util/list.h"

#define SERVERS_MAX 256

struct server {
	uint16_t port;	  /* where the agent listens */
	char address[24]; /* where the host connects: "127.77.3.9:61234" */
};

struct servers {
	LIST_OF(struct server);
};

/* Asks the gateway of the session in `dir`. Sorted by port; empty if no gateway answers. */
void servers_list(int dir, struct servers *servers);
void servers_release(struct servers *servers);
