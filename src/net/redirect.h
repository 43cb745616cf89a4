/* What makes the gateway transparent: the kernel hands it every connection that would leave. */
#pragma once

#include "session/net/address.h"

/*
 * Sends all TCP that is not for loopback to that port on loopback. `filter` is a NETLINK_NETFILTER
 * socket in the sandbox's namespace.
 */
int redirect_install(int filter, uint16_t port);
/* Where a connection that was accepted there was meant to go. */
int redirect_destination(int fd, struct address *address, uint16_t *port);
