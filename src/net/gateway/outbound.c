/* The agent's connections: looked up, judged, dialled or handed to the proxy, and logged. */
#include "net/gateway/fake-ip.h"
#include "net/gateway/relay.h"
#include "net/redirect.h"
#include "net/route.h"
#include "net/wire/sniff-host.h"
#include "session/util/text.h"

#include <unistd.h>

#define PROXY_SECONDS 60

struct outbound {
	struct relay relay;
	struct gateway_loop *loop;
	struct hostname host; /* as the agent gave it: a name, or else an address */
	uint16_t port;
	bool named, host_port;
	struct addresses addresses;
	const struct proxy *proxy;
	struct lookup lookup;
	struct dial dial;

	/* Why no address has worked so far. */
	enum net_verdict verdict;
	struct address refused;
	bool dialled;
};

static void log_verdict(struct outbound *conn, enum net_verdict verdict,
			const struct address *address)
{
	net_log_add(&conn->loop->log, verdict, conn->host.text, conn->port, address);
}

static void give_up(struct outbound *conn, enum net_verdict verdict, const struct address *address)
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
		give_up(conn, DENIED_GREETING, NULL);
	} else if (sniffed == SNIFF_NAMED &&
		   !net_policy_has_name(&conn->loop->plan->policy, name.text, conn->port)) {
		conn->host = name;
		give_up(conn, DENIED_UNLISTED, NULL);
	} else {
		relay_carry_out(&conn->relay);
	}
	return true;
}

/* The server may speak first, so only the agent's bytes wait for sniff_host(). */
static void carry(struct outbound *conn)
{
	relay_carry_in(&conn->relay);
	if (conn->named && !conn->loop->plan->policy.open)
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
		carry(conn);
	else if (conn->dialled)
		give_up(conn, FAILED_UNREACHABLE, NULL);
	else
		give_up(conn, conn->verdict, &conn->refused);
}

static void go_direct(struct outbound *conn)
{
	conn->dial = (struct dial){ .addresses = conn->addresses,
				    .port = conn->port,
				    .open = open_if_allowed,
				    .done = on_dialled,
				    .context = conn };
	dial_start(conn->loop, &conn->dial);
}

/* The host's ssh and database clients know of no proxy, and most proxies refuse their ports. */
static void on_proxy_failure(struct outbound *conn)
{
	if (conn->port == HTTP_PORT || conn->port == HTTPS_PORT || !conn->addresses.len) {
		give_up(conn, FAILED_PROXY, NULL);
		return;
	}
	close_fd(&conn->relay.outer);
	go_direct(conn);
}

/* The send buffer of a new connection has room for a whole head. */
static bool tell_proxy(struct outbound *conn, const struct buffer *head)
{
	return send(conn->relay.outer, head->data, head->len, MSG_NOSIGNAL) == (ssize_t)head->len;
}

static bool read_proxy_answer(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	struct span head = http_head(bytes.at, bytes.len);

	if (!head.len && !final)
		return false;
	if (proxy_granted(head)) {
		splice_buffer_skip(conn->relay.outer, head.len);
		carry(conn);
	} else {
		on_proxy_failure(conn);
	}
	return true;
}

static bool read_plain_request(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	struct span head = http_head(bytes.at, bytes.len);
	AUTO(buffer) request = { 0 };

	if (!head.len && !final)
		return false;
	if (!bytes.len) {
		relay_abort(&conn->relay);
	} else if (!proxy_forward(conn->proxy, conn->host.text, head, &request)) {
		give_up(conn, DENIED_GREETING, NULL);
	} else if (!tell_proxy(conn, &request)) {
		on_proxy_failure(conn);
	} else {
		splice_buffer_skip(conn->relay.inner, head.len);
		relay_carry_in(&conn->relay);
		relay_carry_out(&conn->relay);
	}
	return true;
}

static void on_proxy_dialled(void *context, int fd)
{
	struct outbound *conn = context;
	AUTO(buffer) request = { 0 };

	conn->relay.outer = fd;
	if (fd >= 0 && conn->port == HTTP_PORT) {
		relay_await(&conn->relay, conn->relay.inner, 0, read_plain_request);
		return;
	}
	proxy_connect(conn->proxy, conn->host.text, conn->port, &request);
	if (fd >= 0 && tell_proxy(conn, &request))
		relay_await(&conn->relay, fd, PROXY_SECONDS, read_proxy_answer);
	else
		on_proxy_failure(conn);
}

static int open_for_proxy(void *context UNUSED, struct address address)
{
	return socket_open(address);
}

static void on_proxy_looked_up(void *context, int code UNUSED, const struct addresses *addresses)
{
	struct outbound *conn = context;

	conn->dial = (struct dial){ .addresses = *addresses,
				    .port = conn->proxy->port,
				    .open = open_for_proxy,
				    .done = on_proxy_dialled,
				    .context = conn };
	dial_start(conn->loop, &conn->dial);
}

/* The proxy picks the address, so all that we know of must pass. We need no route to them. */
static void go_by_proxy(struct outbound *conn)
{
	list_each (address, &conn->addresses) {
		int place = route_place(conn->loop->routes, *address);
		enum net_verdict verdict =
			judge(conn, *address, place < 0 ? (int)address_place(*address) : place);

		if (verdict != ALLOWED) {
			give_up(conn, verdict, address);
			return;
		}
		if (place == PLACE_HOST) {
			go_direct(conn);
			return;
		}
	}
	log_verdict(conn, ALLOWED, NULL);
	conn->lookup = (struct lookup){ .done = on_proxy_looked_up, .context = conn };
	names_look_up(conn->loop, &conn->proxy->host, &conn->lookup);
}

static void on_looked_up(void *context, int code, const struct addresses *addresses)
{
	struct outbound *conn = context;

	conn->addresses = *addresses;
	conn->proxy = proxy_for(&conn->loop->plan->proxies, conn->host.text, conn->port);
	if (conn->proxy)
		go_by_proxy(conn);
	else if (code)
		give_up(conn, FAILED_UNRESOLVED, NULL);
	else
		go_direct(conn);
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
	give_up(conn, FAILED_LIMIT, NULL);
	return NULL;
}

static void accept_redirected(struct gateway_loop *loop, int fd, void *context UNUSED)
{
	const struct hostname *name;
	struct outbound *conn;
	struct address meant;
	uint16_t port;

	/* A destination on loopback means that the agent connected to our port directly. */
	if (redirect_destination(fd, &meant, &port) < 0 || address_is_loopback(meant) || !port) {
		socket_reset(&fd);
		return;
	}
	name = names_find(loop, meant);
	conn = new_connection(loop, fd, name ? name->text : address_show(meant).text, port);
	if (!conn)
		return;
	conn->named = name;
	if (name && !net_policy_has_name(&loop->plan->policy, name->text, port)) {
		give_up(conn, DENIED_UNLISTED, NULL);
		return;
	}
	conn->lookup = (struct lookup){ .done = on_looked_up, .context = conn };
	names_look_up(loop, &conn->host, &conn->lookup);
}

static void accept_host_port(struct gateway_loop *loop, int fd, void *context UNUSED)
{
	uint16_t port;
	bool ipv6 = address_family(socket_name(fd, &port)) == AF_INET6;
	struct outbound *conn = new_connection(loop, fd, "localhost", port);

	if (!conn)
		return;
	conn->host_port = true;
	conn->addresses =
		(struct addresses){ 2, { family_loopback(ipv6), family_loopback(!ipv6) } };
	go_direct(conn);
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
