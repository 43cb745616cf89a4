#include "session/net/address.h"

#include <arpa/inet.h>
#include <string.h>

#define IPV6(...)                        \
	{                                \
		.bytes = { __VA_ARGS__ } \
	}

static const struct subnet all_ipv4 = { IPV4(0, 0, 0, 0), IPV4_PREFIX };
static const struct subnet loopback4 = { IPV4(127, 0, 0, 0), IPV4_PREFIX + 8 };

/* The first row that fits decides, and what none fits is reserved. */
static const struct {
	struct subnet range;
	enum place place;
} places[] = {
	{ { IPV4(0, 0, 0, 0), IPV4_PREFIX + 8 }, PLACE_RESERVED }, /* 0.0.0.0 reaches loopback */
	{ { IPV4(10, 0, 0, 0), IPV4_PREFIX + 8 }, PLACE_PRIVATE },
	{ { IPV4(100, 100, 100, 200), 128 }, PLACE_LINK_LOCAL }, /* Alibaba's metadata */
	{ { IPV4(100, 64, 0, 0), IPV4_PREFIX + 10 }, PLACE_PRIVATE },
	{ { IPV4(168, 63, 129, 16), 128 }, PLACE_LINK_LOCAL }, /* Azure's platform address */
	{ { IPV4(169, 254, 0, 0), IPV4_PREFIX + 16 }, PLACE_LINK_LOCAL },
	{ { IPV4(172, 16, 0, 0), IPV4_PREFIX + 12 }, PLACE_PRIVATE },
	{ { IPV4(192, 0, 0, 0), IPV4_PREFIX + 24 }, PLACE_LINK_LOCAL },
	{ { IPV4(192, 168, 0, 0), IPV4_PREFIX + 16 }, PLACE_PRIVATE },
	{ { IPV4(198, 18, 0, 0), IPV4_PREFIX + 15 }, PLACE_PRIVATE },
	{ { IPV4(224, 0, 0, 0), IPV4_PREFIX + 4 }, PLACE_RESERVED },
	{ { IPV4(240, 0, 0, 0), IPV4_PREFIX + 4 }, PLACE_PRIVATE },
	{ { IPV4(0, 0, 0, 0), IPV4_PREFIX }, PLACE_PUBLIC },
	{ { IPV6(0x00, 0x64, 0xff, 0x9b, 0x00, 0x01), 48 }, PLACE_PRIVATE }, /* a site's NAT64 */
	{ { IPV6(0x20, 0x01, 0x00, 0x00), 32 }, PLACE_RESERVED },	     /* Teredo */
	{ { IPV6(0x20), 3 }, PLACE_PUBLIC },
	{ { IPV6(0xfd, 0x00, 0x0e, 0xc2), 32 }, PLACE_LINK_LOCAL }, /* Amazon's metadata */
	{ { IPV6(0xfc), 7 }, PLACE_PRIVATE },
	{ { IPV6(0xfe, 0x80), 10 }, PLACE_LINK_LOCAL },
	{ { IPV6(0xfe, 0xc0), 10 }, PLACE_PRIVATE },
};

static bool has_prefix(struct address address, struct subnet range)
{
	unsigned int whole = range.bits / 8, rest = range.bits % 8;

	return memcmp(address.bytes, range.first.bytes, whole) == 0 &&
	       (!rest || (address.bytes[whole] ^ range.first.bytes[whole]) >> (8 - rest) == 0);
}

int address_family(struct address address)
{
	return has_prefix(address, all_ipv4) ? AF_INET : AF_INET6;
}

bool range_holds(struct subnet range, struct address address)
{
	return address_family(range.first) == address_family(address) && has_prefix(address, range);
}

bool address_equal(struct address a, struct address b)
{
	return memcmp(a.bytes, b.bytes, sizeof(a.bytes)) == 0;
}

bool address_is_loopback(struct address address)
{
	return has_prefix(address, loopback4) || address_equal(address, LOOPBACK6);
}

struct address address_unwrap(struct address address)
{
	static const struct subnet nat64 = { IPV6(0x00, 0x64, 0xff, 0x9b), 96 };
	static const struct subnet six_to_four = { IPV6(0x20, 0x02), 16 };

	if (has_prefix(address, nat64))
		return address_from_bytes(AF_INET, address.bytes + 12);
	if (has_prefix(address, six_to_four))
		return address_from_bytes(AF_INET, address.bytes + 2);
	return address;
}

enum place address_place(struct address address)
{
	address = address_unwrap(address);
	if (address_is_loopback(address))
		return PLACE_HOST;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (range_holds(places[i].range, address))
			return places[i].place;
	return PLACE_RESERVED;
}

struct address address_from_bytes(int family, const void *bytes)
{
	struct address address = all_ipv4.first;
	size_t len = family == AF_INET ? 4 : 16;

	memcpy(address.bytes + 16 - len, bytes, len);
	return address;
}

size_t address_bytes(const struct address *address, const void **bytes)
{
	size_t len = address_family(*address) == AF_INET ? 4 : 16;

	*bytes = address->bytes + 16 - len;
	return len;
}

bool address_parse(const char *text, struct address *address)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	uint8_t bytes[16];

	if (inet_pton(family, text, bytes) != 1)
		return false;
	*address = address_from_bytes(family, bytes);
	return true;
}

struct address_text address_show(struct address address)
{
	struct address_text shown;
	const void *bytes;

	address_bytes(&address, &bytes);
	inet_ntop(address_family(address), bytes, shown.text, sizeof(shown.text));
	return shown;
}

struct address address_from_socket(const struct sockaddr *from, uint16_t *port)
{
	const struct sockaddr_in *v4 = (const void *)from;
	const struct sockaddr_in6 *v6 = (const void *)from;

	if (port)
		*port = ntohs(v4->sin_port);
	if (from->sa_family == AF_INET)
		return address_from_bytes(AF_INET, &v4->sin_addr);
	return address_from_bytes(AF_INET6, &v6->sin6_addr);
}

socklen_t address_to_socket(struct address address, uint16_t port, union socket_address *to)
{
	to->v6 = (struct sockaddr_in6){ .sin6_family = address_family(address),
					.sin6_port = htons(port) };
	if (to->any.sa_family == AF_INET) {
		memcpy(&to->v4.sin_addr, address.bytes + 12, sizeof(to->v4.sin_addr));
		return sizeof(to->v4);
	}
	memcpy(&to->v6.sin6_addr, address.bytes, sizeof(address.bytes));
	return sizeof(to->v6);
}
