/* The gateway's side of the agent's servers: finding them, and listening for them on the host. */
#pragma once

#include "net/gateway/loop.h"
#include "session/net/servers.h"

/* `published` has a listener for each of the plan's published ports. */
void inbound_start(struct gateway_loop *loop, const int *published);
/* As they are at this moment. */
void inbound_list(struct gateway_loop *loop, struct servers *servers);
