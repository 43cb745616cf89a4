/* The agent's connections: looked up, judged, dialled or handed to the proxy, and logged. */
#include "net/gateway/outbound.h"

#include "net/gateway/answers.h"
#include "net/gateway/handover.h"
#include "net/link.h"
#include "net/redirect.h"
#include "net/route.h"
#include "net/wire/sniff-host.h"
#include "session/util/local.h"
#include "session/util/text.h"

#include <unistd.h>

/* How long a web client has to say which of an address's names it wants. */
#define NAMING_SECONDS 1

static void log_verdict(struct outbound *conn, enum net_verdict verdict,
			const struct address *address)
{
	net_log_add(&conn->loop->log, verdict, conn->host.text, conn->port, address);
}

void outbound_give_up(struct outbound *conn, enum net_verdict verdict,
		      const struct address *address)
{
	log_verdict(conn, verdict, address);
	relay_abort(&conn->relay);
}

static enum net_verdict judge(const struct outbound *conn, struct address address, int place)
{
	if (conn->host_port)
		return ALLOWED;
	if (place < 0)
		return FAILED_UNREACHABLE;
	return net_policy_judge(&conn->loop->plan->policy, conn->named ? conn->host.text : "",
				address, place, conn->port);
}

static bool check_sniffed_host(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	struct hostname name;
	enum sniff_result sniffed = sniff_host(bytes.at, bytes.len, &name);

	if (sniffed == SNIFF_PARTIAL && !final)
		return false;
	if (sniffed == SNIFF_BAD || (sniffed == SNIFF_PARTIAL && bytes.len)) {
		outbound_give_up(conn, DENIED_GREETING, NULL);
	} else if (sniffed == SNIFF_NAMED &&
		   !net_policy_has_name(&conn->loop->plan->policy, name.text, conn->port)) {
		conn->host = name;
		outbound_give_up(conn, DENIED_UNLISTED, NULL);
	} else {
		relay_carry_out(&conn->relay);
	}
	return true;
}

/* A rule for an address opens every site on it. Through a proxy, a name may lead to another. */
static bool is_listed_address(const struct outbound *conn)
{
	return conn->meant_allowed && !conn->loop->plan->policy.open && !conn->proxy;
}

bool outbound_answer_keeper(struct outbound *conn, int fd)
{
	return local_send(conn->relay.inner, &(struct link_dialled){ fd },
			  sizeof(struct link_dialled), 1, 0) == 0;
}

/* The server may speak first, so only the agent's bytes wait for sniff_host(). */
void outbound_carry(struct outbound *conn)
{
	if (conn->keepers) {
		outbound_answer_keeper(conn, conn->relay.outer);
		relay_leave(&conn->relay);
		return;
	}
	relay_carry_in(&conn->relay);
	if (conn->named && !conn->loop->plan->policy.open && !is_listed_address(conn))
		relay_await(&conn->relay, conn->relay.inner, 0, check_sniffed_host);
	else
		relay_carry_out(&conn->relay);
}

static int open_if_allowed(void *context, struct address address)
{
	struct outbound *conn = context;
	enum net_verdict verdict = judge(conn, address, route_place(conn->loop->routes, address));

	if (verdict == ALLOWED) {
		conn->dialled = true;
		log_verdict(conn, ALLOWED, &address);
		return socket_open(address);
	}
	/* Of several refusals, tell the one that the user can best do something about. */
	if (conn->verdict == ALLOWED || verdict < conn->verdict) {
		conn->verdict = verdict;
		conn->refused = address;
	}
	return -EACCES;
}

static void on_dialled(void *context, int fd)
{
	struct outbound *conn = context;

	conn->relay.outer = fd;
	if (fd >= 0)
		outbound_carry(conn);
	else if (conn->dialled)
		outbound_give_up(conn, FAILED_UNREACHABLE, NULL);
	else
		outbound_give_up(conn, conn->verdict, &conn->refused);
}

void outbound_go_direct(struct outbound *conn)
{
	conn->dial = (struct dial){ .addresses = conn->addresses,
				    .port = conn->port,
				    .open = open_if_allowed,
				    .done = on_dialled,
				    .context = conn };
	dial_start(conn->loop, &conn->dial);
}

/* The proxy picks the address, so all that we know of must pass. We need no route to them. */
static void go_by_proxy(struct outbound *conn)
{
	list_each (address, &conn->addresses) {
		enum place place = route_place_or_guess(conn->loop->routes, *address);
		enum net_verdict verdict = judge(conn, *address, place);

		if (verdict != ALLOWED) {
			outbound_give_up(conn, verdict, address);
			return;
		}
		if (place == PLACE_HOST) {
			outbound_go_direct(conn);
			return;
		}
	}
	log_verdict(conn, ALLOWED, NULL);
	via_proxy_start(conn);
}

/*
 * The agent's connect() has succeeded already, so it will try no other address. The gateway tries
 * them in its place, after the agent's choice, unless they may be another name's. An address that
 * the name no longer has is dialled only if it is allowed by itself.
 */
static void choose_addresses(struct outbound *conn, const struct addresses *found)
{
	struct addresses *chosen = &conn->addresses;
	bool usable = conn->meant_allowed;

	list_each (address, found)
		usable = usable || address_equal(*address, conn->meant);
	if (usable)
		chosen->at[chosen->len++] = conn->meant;
	if (is_listed_address(conn) || (usable && conn->guessed && !conn->proxy))
		return;
	list_each (address, found)
		if (!address_equal(*address, conn->meant) && chosen->len < ADDRESSES_MAX)
			chosen->at[chosen->len++] = *address;
}

static void on_looked_up(void *context, int code UNUSED, const struct addresses *addresses)
{
	struct outbound *conn = context;

	conn->proxy = proxy_for(&conn->loop->plan->proxies, conn->host.text, conn->port);
	choose_addresses(conn, addresses);
	if (conn->proxy)
		go_by_proxy(conn);
	else if (!conn->addresses.len)
		outbound_give_up(conn, FAILED_UNRESOLVED, NULL);
	else
		outbound_go_direct(conn);
}

/* Returns whether the connection was for the keeper, and so has ended here. */
static bool hand_over(struct outbound *conn)
{
	struct hostname name;

	if (conn->keepers || !handover_wanted(conn->loop, conn->host.text, conn->port, &name))
		return false;
	if (handover_send(conn->loop, conn->relay.inner, &name, conn->port) < 0) {
		outbound_give_up(conn, FAILED_KEEPER, NULL);
		return true;
	}
	relay_leave(&conn->relay);
	return true;
}

static void look_up(struct outbound *conn)
{
	const struct net_policy *policy = &conn->loop->plan->policy;

	if (conn->named && !net_policy_has_name(policy, conn->host.text, conn->port)) {
		outbound_give_up(conn, DENIED_UNLISTED, NULL);
		return;
	}
	if (hand_over(conn))
		return;
	conn->lookup = (struct lookup){ .done = on_looked_up, .context = conn };
	names_look_up(conn->loop, &conn->host, &conn->lookup);
}

/* Without a name, the connection is to the address itself. */
static void set_host(struct outbound *conn, const struct hostname *name)
{
	conn->named = name;
	if (name)
		conn->host = *name;
	else
		memcpy(conn->host.text, address_show(conn->meant).text, INET6_ADDRSTRLEN);
}

/* Of the names that were given the address, takes the latest that is allowed on the port. */
static void guess_name(struct outbound *conn)
{
	const struct hostname *name;
	size_t position = 0;
	bool found = false;

	while (!conn->guessed && (name = answers_next(conn->loop, conn->meant, &position))) {
		if (!net_policy_has_name(&conn->loop->plan->policy, name->text, conn->port))
			continue;
		if (!found)
			set_host(conn, name);
		conn->guessed = found;
		found = true;
	}
	if (!found && conn->meant_allowed)
		set_host(conn, NULL);
}

static bool was_given(const struct outbound *conn, const struct hostname *wanted)
{
	const struct hostname *name;
	size_t position = 0;

	while ((name = answers_next(conn->loop, conn->meant, &position)))
		if (streq(name->text, wanted->text))
			return true;
	return false;
}

/* This only corrects the guess. check_sniffed_host() judges the same bytes later. */
static bool read_wanted_name(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	struct hostname name;
	enum sniff_result sniffed = sniff_host(bytes.at, bytes.len, &name);

	if (sniffed == SNIFF_PARTIAL && !final)
		return false;
	if (sniffed == SNIFF_NAMED && was_given(conn, &name)) {
		set_host(conn, &name);
		conn->guessed = false;
	} else if (sniffed == SNIFF_NAMED && conn->meant_allowed) {
		set_host(conn, NULL);
	}
	look_up(conn);
	return true;
}

/*
 * A real address may belong to several names, or be meant as itself. A web client says which in its
 * first bytes. Plain HTTP sends them at once. TLS may take a while, so it is awaited only in doubt.
 * On other ports the server may have to speak first.
 */
static void find_name(struct outbound *conn)
{
	struct gateway_loop *loop = conn->loop;
	enum place place = route_place_or_guess(loop->routes, conn->meant);

	conn->meant_allowed = net_policy_judge(&loop->plan->policy, "", conn->meant, place,
					       conn->port) == ALLOWED;
	guess_name(conn);
	if (conn->port == HTTP_PORT ||
	    (conn->guessed && (conn->port == HTTPS_PORT || handover_has_port(loop, conn->port))))
		relay_await(&conn->relay, conn->relay.inner, NAMING_SECONDS, read_wanted_name);
	else
		look_up(conn);
}

/* NULL if there are too many. */
static struct outbound *new_connection(struct gateway_loop *loop, int fd, const char *host,
				       uint16_t port)
{
	struct outbound *conn = xcalloc(1, sizeof(*conn));
	bool admitted = relay_init(&conn->relay, loop, conn);

	conn->relay.inner = fd;
	conn->loop = loop;
	conn->port = port;
	memcpy(conn->host.text, host, strlen(host));
	if (admitted)
		return conn;
	outbound_give_up(conn, FAILED_LIMIT, NULL);
	return NULL;
}

static void accept_redirected(struct gateway_loop *loop, int fd, void *context UNUSED)
{
	const struct hostname *name, *given;
	struct outbound *conn;
	struct address meant;
	uint16_t port;

	/* A destination on loopback means that the agent connected to our port directly. */
	if (redirect_destination(fd, &meant, &port) < 0 || address_is_loopback(meant) || !port) {
		socket_reset(&fd);
		return;
	}
	given = answers_next(loop, meant, &(size_t){ 0 });
	name = given ?: names_find(loop, meant);
	conn = new_connection(loop, fd, name ? name->text : address_show(meant).text, port);
	if (!conn)
		return;
	conn->named = name;
	conn->meant = meant;
	if (given)
		find_name(conn);
	else
		look_up(conn);
}

static void go_to_host_port(struct outbound *conn, bool ipv6)
{
	conn->host_port = true;
	conn->addresses =
		(struct addresses){ 2, { family_loopback(ipv6), family_loopback(!ipv6) } };
	outbound_go_direct(conn);
}

static void accept_host_port(struct gateway_loop *loop, int fd, void *context UNUSED)
{
	uint16_t port;
	bool ipv6 = address_family(socket_name(fd, &port)) == AF_INET6;
	struct outbound *conn = new_connection(loop, fd, "localhost", port);

	if (conn && !hand_over(conn))
		go_to_host_port(conn, ipv6);
}

void outbound_dial(struct gateway_loop *loop, int fd, const struct hostname *host, uint16_t port)
{
	struct outbound *conn = new_connection(loop, fd, host->text, port);

	if (!conn)
		return;
	conn->keepers = true;
	conn->named = !address_parse(host->text, &conn->meant);
	if (handover_is_host_port(loop, host->text, port))
		go_to_host_port(conn, address_equal(conn->meant, LOOPBACK6));
	else
		look_up(conn);
}

/* These last as long as the gateway. */
static void serve(struct gateway_loop *loop, const int listeners[FAMILIES], accept_fn *on_accept)
{
	for (size_t family = 0; family < FAMILIES; family++)
		if (listeners[family] >= 0)
			listener_start(loop, listeners[family], on_accept, NULL);
}

void outbound_start(struct gateway_loop *loop)
{
	serve(loop, loop->inner.redirected, accept_redirected);
	for (size_t i = 0; i < HOST_PORTS_MAX; i++)
		serve(loop, loop->inner.host_ports[i], accept_host_port);
}

int outbound_open_host_port(struct gateway_loop *loop, uint16_t port)
{
	int listeners[FAMILIES], *spares;

	if (loop->spares_used == SPARE_PORTS)
		return -ENOSPC;
	spares = loop->inner.spares[loop->spares_used];
	for (size_t family = 0; family < FAMILIES; family++) {
		/* A copy, so that a port that is taken costs no spare. */
		listeners[family] =
			socket_listen(or_errno(dup(spares[family])), family_loopback(family), port);
		if (listeners[0] < 0)
			return listeners[0];
		close_fd(&spares[family]);
	}
	loop->spares_used++;
	serve(loop, listeners, accept_host_port);
	return 0;
}
