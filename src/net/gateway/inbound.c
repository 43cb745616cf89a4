#include "net/gateway/inbound.h"

#include "net/gateway/dial.h"
#include "net/gateway/listener-scan.h"
#include "net/gateway/relay.h"

#include <stdio.h>

#define CENSUS_MS 250

/* Above the ports that Linux picks by itself, and those that servers favour. */
#define FIRST_OWN_PORT 61000
#define OWN_PORTS (65536 - FIRST_OWN_PORT)

/* The way from the host to one port of the agent's. */
struct door {
	uint16_t port; /* 0 in a free slot */
	bool fixed;    /* published, and so open whether or not the agent listens */
	bool heard;
	struct address inner;
	struct listener *own, *published;
};

struct inbound {
	struct gate *gate;
	struct door doors[SERVERS_MAX];
};

struct visitor {
	struct relay relay;
	struct dial dial;
};

static int open_inside(void *context, struct address address)
{
	struct visitor *visitor = context;

	return gate_inner_socket(visitor->relay.gate, address);
}

static void on_dialled(void *context, int fd)
{
	struct relay *relay = &((struct visitor *)context)->relay;

	relay->inner = fd;
	if (fd < 0) {
		relay_abort(relay);
		return;
	}
	relay_carry_in(relay);
	relay_carry_out(relay);
}

static void take_visitor(struct gate *gate, int fd, void *context)
{
	struct visitor *visitor = xcalloc(1, sizeof(*visitor));
	bool admitted = relay_init(&visitor->relay, gate, visitor);
	const struct door *door = context;
	bool ipv6 = address_family(door->inner) == AF_INET6;

	visitor->relay.outer = fd;
	/* The server may be newer than the last census. */
	visitor->dial = (struct dial){ .addresses = { 2, { door->inner, family_loopback(!ipv6) } },
				       .port = door->port,
				       .open = open_inside,
				       .done = on_dialled,
				       .context = visitor };
	if (admitted)
		dial_start(gate, &visitor->dial);
	else
		relay_abort(&visitor->relay);
}

static struct listener *listen_for(struct gate *gate, struct door *door, struct address address,
				   uint16_t port)
{
	int fd = socket_listen(socket_open(address), address, port);

	return fd < 0 ? NULL : listener_start(gate, fd, take_visitor, door);
}

/*
 * Browsers keep cookies by address, so each session has its own. It needs its own port too: a
 * listener on any address would keep the user's from binding that port on all of them.
 */
static struct listener *listen_at_own_address(struct gate *gate, struct door *door)
{
	uint32_t seed = gate->plan->seed;
	struct address address =
		IPV4(127, 16 + (seed >> 16) % 224, (seed >> 8) % 256, 1 + seed % 254);
	uint16_t port = FIRST_OWN_PORT + (seed % OWN_PORTS + door->port) % OWN_PORTS;

	return listen_for(gate, door, address, port) ?: listen_for(gate, door, address, 0);
}

/* The port's door, which is added if need be. NULL if there is no room. */
static struct door *door_for(struct inbound *inbound, uint16_t port)
{
	struct door *vacant = NULL;

	for (struct door *door = inbound->doors; door < inbound->doors + SERVERS_MAX; door++) {
		if (door->port == port)
			return door;
		if (!door->port && !vacant)
			vacant = door;
	}
	if (vacant)
		*vacant = (struct door){ .port = port, .inner = LOOPBACK4 };
	return vacant;
}

static bool is_ours(const struct gateway_plan *plan, uint16_t port)
{
	list_each (host_port, &plan->host_ports)
		if (*host_port == port)
			return true;
	return port <= NURSERY_PORT;
}

static void note_listener(struct address address, uint16_t port, void *context)
{
	struct inbound *inbound = context;
	struct door *door = is_ours(inbound->gate->plan, port) ? NULL : door_for(inbound, port);

	if (door) {
		door->heard = true;
		door->inner = address;
	}
}

static void update_door(struct gate *gate, struct door *door)
{
	if (!door->heard) {
		listener_drop(&door->own);
		listener_drop(&door->published);
		door->port = 0;
		return;
	}
	door->own = door->own ?: listen_at_own_address(gate, door);
	list_each (port, gate->plan->callbacks)
		if (*port == door->port && !door->published)
			door->published = listen_for(gate, door, LOOPBACK4, *port);
}

static void update_doors(struct inbound *inbound)
{
	for (size_t i = 0; i < SERVERS_MAX; i++)
		inbound->doors[i].heard = false;
	if (census_take(inbound->gate->inner.census, note_listener, inbound) < 0)
		return;
	for (size_t i = 0; i < SERVERS_MAX; i++)
		if (inbound->doors[i].port && !inbound->doors[i].fixed)
			update_door(inbound->gate, &inbound->doors[i]);
}

static void on_census_due(int fd UNUSED, short what UNUSED, void *inbound)
{
	update_doors(inbound);
}

void inbound_start(struct gate *gate, const int *published)
{
	struct inbound *inbound = gate->inbound = xcalloc(1, sizeof(*inbound));

	inbound->gate = gate;
	list_each (port, gate->plan->publish) {
		struct door *door = door_for(inbound, *port);
		int fd = *published++;

		if (door && fd >= 0) {
			door->fixed = true;
			door->published = listener_start(gate, fd, take_visitor, door);
		}
	}
	event_add_ms(gate_event(gate, -1, EV_PERSIST, on_census_due, inbound), CENSUS_MS);
}

static int compare_servers(const void *a, const void *b)
{
	return ((const struct server *)a)->port - ((const struct server *)b)->port;
}

void inbound_list(struct gate *gate, struct servers *servers)
{
	update_doors(gate->inbound);
	for (size_t i = 0; i < SERVERS_MAX; i++) {
		const struct door *door = &gate->inbound->doors[i];
		const struct listener *listener = door->published ?: door->own;
		struct server *server;
		struct address address;
		uint16_t port;

		if (!listener)
			continue;
		address = socket_name(listener_fd(listener), &port);
		server = list_push(servers);
		server->port = door->port;
		snprintf(server->address, sizeof(server->address), "%.15s:%u",
			 address_show(address).text, port);
	}
	list_sort(servers, compare_servers);
}
