/* IP addresses, and the kind of network that each belongs to. */
#pragma once

#include "session/util/memory.h"

#include <netinet/in.h>

/* IPv4 is kept in its mapped form, so that each address has one spelling. */
struct address {
	uint8_t bytes[16];
};

/* The addresses whose first `bits` of 128 are those of `first`. */
struct subnet {
	struct address first;
	unsigned int bits;
};

#define IPV4(a, b, c, d)                                   \
	{                                                  \
		.bytes = { [10] = 0xff, 0xff, a, b, c, d } \
	}
#define IPV4_PREFIX 96
#define LOOPBACK4 ((struct address)IPV4(127, 0, 0, 1))
#define LOOPBACK6 ((struct address){ .bytes = { [15] = 1 } })

/* From the least guarded to the most. */
enum place {
	PLACE_PUBLIC,
	PLACE_PRIVATE,	  /* private and carrier-grade ranges, and the host's own networks */
	PLACE_LINK_LOCAL, /* where clouds hand out their credentials */
	PLACE_HOST,	  /* loopback, and the host's own addresses */
	PLACE_RESERVED,	  /* nothing that TCP should reach */
};

union socket_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct address_text {
	char text[INET6_ADDRSTRLEN];
};

bool address_parse(const char *text, struct address *address);
struct address_text address_show(struct address address);
bool address_equal(struct address a, struct address b);
int address_family(struct address address);
bool address_is_loopback(struct address address);
/* No IPv6 range holds an IPv4 address. */
bool range_holds(struct subnet range, struct address address);

/* The IPv4 address that a NAT64 or 6to4 address leads to; any other as it is. */
struct address address_unwrap(struct address address);
/* Judges by the number alone. route_place() also consults the routes of the host. */
enum place address_place(struct address address);

/* From the 4 or 16 bytes of a family, and back; address_bytes() returns how many there are. */
struct address address_from_bytes(int family, const void *bytes);
size_t address_bytes(const struct address *address, const void **bytes);
struct address address_from_socket(const struct sockaddr *from, uint16_t *port);
socklen_t address_to_socket(struct address address, uint16_t port, union socket_address *to);
