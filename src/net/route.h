/* The kernel's routes: the host's are asked, and the sandbox's are set. */
#pragma once

#include "session/net/address.h"

/*
 * Where an address lies for the host at this moment, which no table of ranges can tell: its own
 * addresses and its LAN may have public numbers, and they change. `routes` is a NETLINK_ROUTE
 * socket. Returns an enum place; an address that cannot be placed must not be dialled.
 */
int route_place(int routes, struct address address);

int route_raise_loopback(int routes);
/* Adds an IPv4 address to loopback, and sends all of a family's packets there. */
int route_add_address(int routes, struct address address);
int route_add_default(int routes, int family);
