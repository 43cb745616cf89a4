/* Routing: queries about the host's routes, and the setup of the sandbox's. */
#pragma once

#include "session/net/address.h"

/*
 * Classifies an address by the host's current routes. A fixed table cannot, because the host and
 * its LAN may have public addresses, and those change. `routes` is a NETLINK_ROUTE socket. Returns
 * an enum place, or -errno, in which case the address must not be dialled.
 */
int route_place(int routes, struct address address);
/* The same, but it judges by the number where the host has no route, as behind a proxy. */
enum place route_place_or_guess(int routes, struct address address);

int route_raise_loopback(int routes);
/* Adds an IPv4 address to loopback, and sends all of a family's packets there. */
int route_add_address(int routes, struct address address);
int route_add_default(int routes, int family);
