#include "session/net/inside.h"

#include "net/redirect.h"
#include "net/route.h"
#include "net/wire/netlink.h"
#include "session/net/netns-sockets.h"

#include <arpa/nameser.h>

/* A burst of parallel lookups must fit while the gateway is busy. */
#define RESOLVER_QUEUE (4 << 20)

/* The address also tells AI_ADDRCONFIG that IPv4 works, which 127.0.0.1 does not. */
static int open_resolver(int routes, struct netns_sockets *sockets)
{
	union socket_address at;
	struct address address;
	socklen_t len;
	int r;

	address_parse(NET_RESOLVER, &address);
	len = address_to_socket(address, NS_DEFAULTPORT, &at);
	sockets->resolver = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (sockets->resolver < 0)
		return or_errno(-1);
	socket_set(sockets->resolver, SOL_SOCKET, SO_RCVBUF, RESOLVER_QUEUE);
	r = route_add_address(routes, address);
	if (r < 0)
		return r;
	r = or_errno(bind(sockets->resolver, &at.any, len));
	if (r < 0)
		return r;
	sockets->resolver_tcp = socket_listen(socket_open(address), address, NS_DEFAULTPORT);
	return sockets->resolver_tcp < 0 ? sockets->resolver_tcp : 0;
}

static int listen_at(int *fd, size_t family, uint16_t port)
{
	struct address loopback = family_loopback(family);

	*fd = socket_listen(socket_open(loopback), loopback, port);
	return *fd < 0 ? *fd : 0;
}

static int open_family(int routes, size_t family, const struct host_ports *ports,
		       struct netns_sockets *sockets)
{
	struct address loopback = family_loopback(family);
	int r = listen_at(&sockets->redirected[family], family, REDIRECT_PORT);

	if (family && (r == -EAFNOSUPPORT || r == -EADDRNOTAVAIL))
		return 0; /* IPv6 is turned off */
	if (r < 0)
		return r;
	for (size_t i = 0; i < ports->len; i++) {
		r = listen_at(&sockets->host_ports[i][family], family, ports->at[i]);
		if (r < 0)
			return r;
	}
	for (size_t i = 0; i < SPARE_PORTS; i++)
		sockets->spares[i][family] = socket_open(loopback);
	r = socket_factory_open(&sockets->factories[family], loopback, FACTORY_PORT);
	if (r < 0)
		return r;
	return route_add_default(routes, address_family(loopback));
}

static int open_sockets(int routes, const struct host_ports *ports, struct netns_sockets *sockets)
{
	int r = open_resolver(routes, sockets);

	if (r < 0)
		return r;
	for (size_t family = 0; family < FAMILIES; family++) {
		r = open_family(routes, family, ports, sockets);
		if (r < 0)
			return r;
	}
	return 0;
}

static int redirect(struct netns_sockets *sockets, struct error *err)
{
	int r = sockets->filter = netlink_open(NETLINK_NETFILTER);

	if (r >= 0)
		r = redirect_install(sockets->filter, REDIRECT_PORT);
	if (r == 0)
		return 0;
	fail(err, -r, "this kernel cannot redirect the session's connections with nftables");
	return hint(err, "--net none and --net host work without it; or, as root: "
			 "modprobe -a nf_tables nft_chain_nat nft_redir");
}

static int link_to_gateway(int link, int routes, struct error *err)
{
	AUTO(netns_sockets) sockets;
	struct host_ports ports;
	int r;

	netns_sockets_init(&sockets);
	if (recv(link, &ports, sizeof(ports), 0) != sizeof(ports))
		return refuse(err, EPIPE, "the network gateway did not start");
	r = open_sockets(routes, &ports, &sockets);
	if (r < 0)
		return fail(err, -r, "cannot set up the session's network");
	r = redirect(&sockets, err);
	if (r < 0)
		return r;
	sockets.sock_diag = netlink_open(NETLINK_SOCK_DIAG);
	r = netns_sockets_send(link, &sockets);
	return r < 0 ? fail(err, -r, "cannot reach the network gateway") : 0;
}

int net_enter(int link, struct error *err)
{
	AUTO_FD int routes = netlink_open(NETLINK_ROUTE);
	int r = routes < 0 ? routes : route_raise_loopback(routes);

	if (r < 0)
		return fail(err, -r, "cannot bring up the session's loopback");
	return link < 0 ? 0 : link_to_gateway(link, routes, err);
}
