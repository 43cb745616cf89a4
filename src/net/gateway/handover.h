/* The gateway's side of the keeper (keeper.h). The gateway never sees a key. */
#pragma once

#include "net/gateway/loop.h"

/* Takes over the link to a new keeper. */
void handover_start(struct gateway_loop *loop, int link);
/* Closes the link, which ends the keeper. */
void handover_stop(struct gateway_loop *loop);

/* Adds a server whose connections go to the keeper. Returns NULL, or what is wrong as a phrase. */
const char *handover_add(struct gateway_loop *loop, const char *text);
/* Whether a server is one of those. If so, sets the name that the keeper knows it by. */
bool handover_wanted(const struct gateway_loop *loop, const char *host, uint16_t port,
		     struct hostname *name);
/* Whether any of those has that port. */
bool handover_has_port(const struct gateway_loop *loop, uint16_t port);
/* Gives the keeper a copy of the agent's connection. */
int handover_send(struct gateway_loop *loop, int fd, const struct hostname *host, uint16_t port);
/* Whether that server is on the host's loopback, behind an open host port. */
bool handover_is_host_port(const struct gateway_loop *loop, const char *host, uint16_t port);
