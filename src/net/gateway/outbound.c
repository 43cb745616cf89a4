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
	struct gate *gate;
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

static void log_verdict(struct outbound *call, enum net_verdict verdict,
			const struct address *address)
{
	net_log_add(&call->gate->log, verdict, call->host.text, call->port, address);
}

static void give_up(struct outbound *call, enum net_verdict verdict, const struct address *address)
{
	log_verdict(call, verdict, address);
	relay_abort(&call->relay);
}

static enum net_verdict judge(const struct outbound *call, struct address address, int place)
{
	if (call->host_port)
		return ALLOWED;
	if (place < 0)
		return FAILED_UNREACHABLE;
	return net_policy_judge(&call->gate->plan->policy, call->named ? call->host.text : "",
				address, place, call->port);
}

static bool read_greeting(void *context, struct span bytes, bool final)
{
	struct outbound *call = context;
	struct hostname name;
	enum greeting greeting = greeting_parse(bytes.at, bytes.len, &name);

	if (greeting == GREETING_PARTIAL && !final)
		return false;
	if (greeting == GREETING_BAD || (greeting == GREETING_PARTIAL && bytes.len)) {
		give_up(call, DENIED_GREETING, NULL);
	} else if (greeting == GREETING_NAMED &&
		   !net_policy_has_name(&call->gate->plan->policy, name.text, call->port)) {
		call->host = name;
		give_up(call, DENIED_UNLISTED, NULL);
	} else {
		relay_carry_out(&call->relay);
	}
	return true;
}

/* The server may speak first, so only the agent's bytes wait for its greeting. */
static void carry(struct outbound *call)
{
	relay_carry_in(&call->relay);
	if (call->named && !call->gate->plan->policy.open)
		relay_await(&call->relay, call->relay.inner, 0, read_greeting);
	else
		relay_carry_out(&call->relay);
}

static int open_if_allowed(void *context, struct address address)
{
	struct outbound *call = context;
	enum net_verdict verdict = judge(call, address, route_place(call->gate->routes, address));

	if (verdict == ALLOWED) {
		call->dialled = true;
		log_verdict(call, ALLOWED, &address);
		return socket_open(address);
	}
	/* Of several refusals, tell the one that the user can best do something about. */
	if (call->verdict == ALLOWED || verdict < call->verdict) {
		call->verdict = verdict;
		call->refused = address;
	}
	return -EACCES;
}

static void on_dialled(void *context, int fd)
{
	struct outbound *call = context;

	call->relay.outer = fd;
	if (fd >= 0)
		carry(call);
	else if (call->dialled)
		give_up(call, FAILED_UNREACHABLE, NULL);
	else
		give_up(call, call->verdict, &call->refused);
}

static void go_direct(struct outbound *call)
{
	call->dial = (struct dial){ .addresses = call->addresses,
				    .port = call->port,
				    .open = open_if_allowed,
				    .done = on_dialled,
				    .context = call };
	dial_start(call->gate, &call->dial);
}

/* The host's ssh and database clients know of no proxy, and most proxies refuse their ports. */
static void on_proxy_failure(struct outbound *call)
{
	if (call->port == HTTP_PORT || call->port == HTTPS_PORT || !call->addresses.len) {
		give_up(call, FAILED_PROXY, NULL);
		return;
	}
	close_fd(&call->relay.outer);
	go_direct(call);
}

/* A new connection takes a head whole. */
static bool tell_proxy(struct outbound *call, const struct buffer *head)
{
	return send(call->relay.outer, head->data, head->len, MSG_NOSIGNAL) == (ssize_t)head->len;
}

static bool read_proxy_answer(void *context, struct span bytes, bool final)
{
	struct outbound *call = context;
	struct span head = http_head(bytes.at, bytes.len);

	if (!head.len && !final)
		return false;
	if (proxy_granted(head)) {
		passage_skip(call->relay.outer, head.len);
		carry(call);
	} else {
		on_proxy_failure(call);
	}
	return true;
}

static bool read_plain_request(void *context, struct span bytes, bool final)
{
	struct outbound *call = context;
	struct span head = http_head(bytes.at, bytes.len);
	AUTO(buffer) request = { 0 };

	if (!head.len && !final)
		return false;
	if (!bytes.len) {
		relay_abort(&call->relay);
	} else if (!proxy_forward(call->proxy, call->host.text, head, &request)) {
		give_up(call, DENIED_GREETING, NULL);
	} else if (!tell_proxy(call, &request)) {
		on_proxy_failure(call);
	} else {
		passage_skip(call->relay.inner, head.len);
		relay_carry_in(&call->relay);
		relay_carry_out(&call->relay);
	}
	return true;
}

static void on_proxy_dialled(void *context, int fd)
{
	struct outbound *call = context;
	AUTO(buffer) request = { 0 };

	call->relay.outer = fd;
	if (fd >= 0 && call->port == HTTP_PORT) {
		relay_await(&call->relay, call->relay.inner, 0, read_plain_request);
		return;
	}
	proxy_connect(call->proxy, call->host.text, call->port, &request);
	if (fd >= 0 && tell_proxy(call, &request))
		relay_await(&call->relay, fd, PROXY_SECONDS, read_proxy_answer);
	else
		on_proxy_failure(call);
}

static int open_for_proxy(void *context UNUSED, struct address address)
{
	return socket_open(address);
}

static void on_proxy_looked_up(void *context, int code UNUSED, const struct addresses *addresses)
{
	struct outbound *call = context;

	call->dial = (struct dial){ .addresses = *addresses,
				    .port = call->proxy->port,
				    .open = open_for_proxy,
				    .done = on_proxy_dialled,
				    .context = call };
	dial_start(call->gate, &call->dial);
}

/* The proxy picks the address, so all that we know of must pass. We need no route to them. */
static void go_by_proxy(struct outbound *call)
{
	list_each (address, &call->addresses) {
		int place = route_place(call->gate->routes, *address);
		enum net_verdict verdict =
			judge(call, *address, place < 0 ? (int)address_place(*address) : place);

		if (verdict != ALLOWED) {
			give_up(call, verdict, address);
			return;
		}
		if (place == PLACE_HOST) {
			go_direct(call);
			return;
		}
	}
	log_verdict(call, ALLOWED, NULL);
	call->lookup = (struct lookup){ .done = on_proxy_looked_up, .context = call };
	names_look_up(call->gate, &call->proxy->host, &call->lookup);
}

static void on_looked_up(void *context, int code, const struct addresses *addresses)
{
	struct outbound *call = context;

	call->addresses = *addresses;
	call->proxy = proxy_for(&call->gate->plan->proxies, call->host.text, call->port);
	if (call->proxy)
		go_by_proxy(call);
	else if (code)
		give_up(call, FAILED_UNRESOLVED, NULL);
	else
		go_direct(call);
}

/* NULL if there are too many. */
static struct outbound *open_call(struct gate *gate, int fd, const char *host, uint16_t port)
{
	struct outbound *call = xcalloc(1, sizeof(*call));
	bool admitted = relay_init(&call->relay, gate, call);

	call->relay.inner = fd;
	call->gate = gate;
	call->port = port;
	memcpy(call->host.text, host, strlen(host));
	if (admitted)
		return call;
	give_up(call, FAILED_LIMIT, NULL);
	return NULL;
}

static void take_redirected(struct gate *gate, int fd, void *context UNUSED)
{
	const struct hostname *name;
	struct outbound *call;
	struct address meant;
	uint16_t port;

	/* What was meant for loopback came to our port unredirected. */
	if (redirect_destination(fd, &meant, &port) < 0 || address_is_loopback(meant) || !port) {
		socket_reset(&fd);
		return;
	}
	name = names_find(gate, meant);
	call = open_call(gate, fd, name ? name->text : address_show(meant).text, port);
	if (!call)
		return;
	call->named = name;
	if (name && !net_policy_has_name(&gate->plan->policy, name->text, port)) {
		give_up(call, DENIED_UNLISTED, NULL);
		return;
	}
	call->lookup = (struct lookup){ .done = on_looked_up, .context = call };
	names_look_up(gate, &call->host, &call->lookup);
}

static void take_host_port(struct gate *gate, int fd, void *context UNUSED)
{
	uint16_t port;
	bool ipv6 = address_family(socket_name(fd, &port)) == AF_INET6;
	struct outbound *call = open_call(gate, fd, "localhost", port);

	if (!call)
		return;
	call->host_port = true;
	call->addresses =
		(struct addresses){ 2, { family_loopback(ipv6), family_loopback(!ipv6) } };
	go_direct(call);
}

/* These last as long as the gateway. */
static void serve(struct gate *gate, const int listeners[FAMILIES], listener_taker *taker)
{
	for (size_t family = 0; family < FAMILIES; family++)
		if (listeners[family] >= 0)
			listener_start(gate, listeners[family], taker, NULL);
}

void outbound_start(struct gate *gate)
{
	serve(gate, gate->inner.redirected, take_redirected);
	for (size_t i = 0; i < HOST_PORTS_MAX; i++)
		serve(gate, gate->inner.host_ports[i], take_host_port);
}

int outbound_open_host_port(struct gate *gate, uint16_t port)
{
	int listeners[FAMILIES], *spares;

	if (gate->spares_used == SPARE_PORTS)
		return -ENOSPC;
	spares = gate->inner.spares[gate->spares_used];
	for (size_t family = 0; family < FAMILIES; family++) {
		/* A copy, so that a port that is taken costs no spare. */
		listeners[family] =
			socket_listen(or_errno(dup(spares[family])), family_loopback(family), port);
		if (listeners[0] < 0)
			return listeners[0];
		close_fd(&spares[family]);
	}
	gate->spares_used++;
	serve(gate, listeners, take_host_port);
	return 0;
}
