#include "net/route.h"

#include "net/wire/netlink.h"
#include "session/util/error.h"

#include <linux/rtnetlink.h>
#include <net/if.h>

#define LOOPBACK_INDEX 1

/* A wider route without a next hop is a tunnel to the internet, such as a VPN's 0.0.0.0/1. */
#define WIDEST_LAN4 16
#define WIDEST_LAN6 48

static bool has_next_hop(const struct rtmsg *route, ssize_t len)
{
	len -= NLMSG_ALIGN(sizeof(*route));
	for (const struct rtattr *item = RTM_RTA(route); RTA_OK(item, len);
	     item = RTA_NEXT(item, len))
		if (item->rta_type == RTA_GATEWAY || item->rta_type == RTA_VIA ||
		    item->rta_type == RTA_MULTIPATH)
			return true;
	return false;
}

static void read_place(const void *content, size_t len, void *context)
{
	const struct rtmsg *route = content;
	unsigned int widest = route->rtm_family == AF_INET ? WIDEST_LAN4 : WIDEST_LAN6;
	int *place = context;

	if (route->rtm_type == RTN_LOCAL || route->rtm_type == RTN_ANYCAST)
		*place = PLACE_HOST;
	else if (route->rtm_type != RTN_UNICAST)
		*place = PLACE_RESERVED;
	else if (route->rtm_dst_len >= widest && !has_next_hop(route, len))
		*place = PLACE_PRIVATE;
	else
		*place = PLACE_PUBLIC;
}

static int ask_place(int routes, struct address address)
{
	const void *bytes;
	size_t len = address_bytes(&address, &bytes);
	struct rtmsg header = { .rtm_family = address_family(address),
				.rtm_dst_len = 8 * len,
				.rtm_flags = RTM_F_FIB_MATCH };
	AUTO(netlink) request = { 0 };
	int place = -ENOMSG, r;

	netlink_message(&request, RTM_GETROUTE, 0, &header, sizeof(header));
	netlink_put(&request, RTA_DST, bytes, len);
	r = netlink_talk(routes, &request, read_place, &place);
	if (r < 0)
		return r;
	return place;
}

int route_place(int routes, struct address address)
{
	struct address inner = address_unwrap(address);
	int by_number = address_place(address), by_route;

	if (by_number == PLACE_HOST || by_number == PLACE_RESERVED)
		return by_number;
	by_route = ask_place(routes, address);
	if (by_route == PLACE_PUBLIC && !address_equal(inner, address)) {
		/* A host that needs NAT64 has no IPv4 route at all. */
		int unwrapped = ask_place(routes, inner);

		by_route = unwrapped == -ENETUNREACH ? by_route : unwrapped;
	}
	if (by_route < 0)
		return by_route;
	return by_route > by_number ? by_route : by_number;
}

enum place route_place_or_guess(int routes, struct address address)
{
	int place = route_place(routes, address);

	return place < 0 ? address_place(address) : (enum place)place;
}

int route_raise_loopback(int routes)
{
	struct ifinfomsg header = { .ifi_index = LOOPBACK_INDEX,
				    .ifi_flags = IFF_UP,
				    .ifi_change = IFF_UP };
	AUTO(netlink) request = { 0 };

	netlink_message(&request, RTM_SETLINK, 0, &header, sizeof(header));
	return netlink_talk(routes, &request, NULL, NULL);
}

int route_add_address(int routes, struct address address)
{
	struct ifaddrmsg header = { .ifa_family = AF_INET,
				    .ifa_prefixlen = 32,
				    .ifa_scope = RT_SCOPE_HOST,
				    .ifa_index = LOOPBACK_INDEX };
	AUTO(netlink) request = { 0 };
	const void *bytes;
	size_t len = address_bytes(&address, &bytes);

	netlink_message(&request, RTM_NEWADDR, NLM_F_CREATE, &header, sizeof(header));
	netlink_put(&request, IFA_LOCAL, bytes, len);
	return netlink_talk(routes, &request, NULL, NULL);
}

int route_add_default(int routes, int family)
{
	struct address source = family == AF_INET ? LOOPBACK4 : LOOPBACK6;
	/* Only a local route lets IPv6 through loopback, and lets UDP be refused and not lost. */
	struct rtmsg header = { .rtm_family = family,
				.rtm_table = RT_TABLE_MAIN,
				.rtm_protocol = RTPROT_STATIC,
				.rtm_scope = RT_SCOPE_HOST,
				.rtm_type = RTN_LOCAL };
	AUTO(netlink) request = { 0 };
	const void *bytes;
	size_t len = address_bytes(&source, &bytes);

	netlink_message(&request, RTM_NEWROUTE, NLM_F_CREATE, &header, sizeof(header));
	netlink_put(&request, RTA_OIF, &(int){ LOOPBACK_INDEX }, sizeof(int));
	if (family == AF_INET)
		netlink_put(&request, RTA_PREFSRC, bytes, len);
	return netlink_talk(routes, &request, NULL, NULL);
}
