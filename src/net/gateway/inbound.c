#include "net/gateway/inbound.h"

#include "net/gateway/dial.h"
#include "net/gateway/listener-scan.h"
#include "net/gateway/relay.h"
#include "session/net/inside.h"
#include "session/util/text.h"

#include <arpa/nameser.h>
#include <stdio.h>
#include <sys/eventfd.h>

#define SCAN_INTERVAL_MS 250

/* Above the ports that Linux picks by itself, and those that servers favour. */
#define FIRST_OWN_PORT 61000
#define OWN_PORTS (65536 - FIRST_OWN_PORT)

/* Forwards connections from the host to one of the agent's ports. */
struct port_forward {
	uint16_t port;	/* 0 in a free slot */
	bool fixed;	/* published, and so open whether or not the agent listens */
	bool listening; /* the last scan found the agent listening */
	struct address inner;
	struct listener *own, *published;
};

struct inbound {
	struct gateway_loop *loop;
	struct port_forward forwards[SERVERS_MAX];
};

struct inbound_connection {
	struct relay relay;
	struct dial dial;
};

static int open_inside(void *context, struct address address)
{
	struct inbound_connection *connection = context;

	return loop_inner_socket(connection->relay.loop, address);
}

static void on_dialled(void *context, int fd)
{
	struct relay *relay = &((struct inbound_connection *)context)->relay;

	relay->inner = fd;
	if (fd < 0) {
		relay_abort(relay);
		return;
	}
	relay_carry_in(relay);
	relay_carry_out(relay);
}

static void accept_connection(struct gateway_loop *loop, int fd, void *context)
{
	struct inbound_connection *connection = xcalloc(1, sizeof(*connection));
	bool admitted = relay_init(&connection->relay, loop, connection);
	const struct port_forward *forward = context;
	bool ipv6 = address_family(forward->inner) == AF_INET6;

	connection->relay.outer = fd;
	/* The server may be newer than the last scan. */
	connection->dial =
		(struct dial){ .addresses = { 2, { forward->inner, family_loopback(!ipv6) } },
			       .port = forward->port,
			       .open = open_inside,
			       .done = on_dialled,
			       .context = connection };
	if (admitted)
		dial_start(loop, &connection->dial);
	else
		relay_abort(&connection->relay);
}

static struct listener *listen_for(struct gateway_loop *loop, struct port_forward *forward,
				   struct address address, uint16_t port)
{
	int fd = socket_listen(socket_open(address), address, port);

	return fd < 0 ? NULL : listener_start(loop, fd, accept_connection, forward);
}

/*
 * Browsers keep cookies by address, so each session gets its own address. It gets its own port too:
 * our listener on 127.x.y.z:3000 would keep the user from binding 0.0.0.0:3000.
 */
static struct listener *listen_at_own_address(struct gateway_loop *loop,
					      struct port_forward *forward)
{
	uint32_t seed = loop->plan->seed;
	struct address address =
		IPV4(127, 16 + (seed >> 16) % 224, (seed >> 8) % 256, 1 + seed % 254);
	uint16_t port = FIRST_OWN_PORT + (seed % OWN_PORTS + forward->port) % OWN_PORTS;

	return listen_for(loop, forward, address, port) ?: listen_for(loop, forward, address, 0);
}

/* The port's forward, which is added if need be. NULL if there is no room. */
static struct port_forward *forward_for(struct inbound *inbound, uint16_t port)
{
	struct port_forward *vacant = NULL;

	for (struct port_forward *forward = inbound->forwards;
	     forward < inbound->forwards + SERVERS_MAX; forward++) {
		if (forward->port == port)
			return forward;
		if (!forward->port && !vacant)
			vacant = forward;
	}
	if (vacant)
		*vacant = (struct port_forward){ .port = port, .inner = LOOPBACK4 };
	return vacant;
}

static bool is_ours(const struct gateway_plan *plan, struct address address, uint16_t port)
{
	if (port == NS_DEFAULTPORT && streq(address_show(address).text, NET_RESOLVER))
		return true;
	list_each (host_port, &plan->host_ports)
		if (*host_port == port)
			return true;
	return port <= FACTORY_PORT;
}

static void note_listener(struct address address, uint16_t port, void *context)
{
	struct inbound *inbound = context;
	struct port_forward *forward =
		is_ours(inbound->loop->plan, address, port) ? NULL : forward_for(inbound, port);

	if (forward) {
		forward->listening = true;
		forward->inner = address;
	}
}

static void update_forward(struct gateway_loop *loop, struct port_forward *forward)
{
	if (!forward->listening) {
		listener_drop(&forward->own);
		listener_drop(&forward->published);
		forward->port = 0;
		return;
	}
	if (!forward->own && (forward->own = listen_at_own_address(loop, forward)))
		eventfd_write(loop->log.news, NEWS_SERVER);
	list_each (port, loop->plan->callbacks)
		if (*port == forward->port && !forward->published)
			forward->published = listen_for(loop, forward, LOOPBACK4, *port);
}

static void update_forwards(struct inbound *inbound)
{
	for (size_t i = 0; i < SERVERS_MAX; i++)
		inbound->forwards[i].listening = false;
	if (listener_scan(inbound->loop->inner.sock_diag, note_listener, inbound) < 0)
		return;
	for (size_t i = 0; i < SERVERS_MAX; i++)
		if (inbound->forwards[i].port && !inbound->forwards[i].fixed)
			update_forward(inbound->loop, &inbound->forwards[i]);
}

static void on_scan_due(int fd UNUSED, short what UNUSED, void *inbound)
{
	update_forwards(inbound);
}

void inbound_start(struct gateway_loop *loop, const int *published)
{
	struct inbound *inbound = loop->inbound = xcalloc(1, sizeof(*inbound));

	inbound->loop = loop;
	list_each (port, loop->plan->publish) {
		struct port_forward *forward = forward_for(inbound, *port);
		int fd = *published++;

		if (forward && fd >= 0) {
			forward->fixed = true;
			forward->published = listener_start(loop, fd, accept_connection, forward);
		}
	}
	event_add_ms(loop_event(loop, -1, EV_PERSIST, on_scan_due, inbound), SCAN_INTERVAL_MS);
}

static int compare_servers(const void *a, const void *b)
{
	return ((const struct server *)a)->port - ((const struct server *)b)->port;
}

void inbound_list(struct gateway_loop *loop, struct servers *servers)
{
	update_forwards(loop->inbound);
	for (size_t i = 0; i < SERVERS_MAX; i++) {
		const struct port_forward *forward = &loop->inbound->forwards[i];
		const struct listener *listener = forward->published ?: forward->own;
		struct server *server;
		struct address address;
		uint16_t port;

		if (!listener)
			continue;
		address = socket_name(listener_fd(listener), &port);
		server = list_push(servers);
		server->port = forward->port;
		snprintf(server->address, sizeof(server->address), "%.15s:%u",
			 address_show(address).text, port);
	}
	list_sort(servers, compare_servers);
}
