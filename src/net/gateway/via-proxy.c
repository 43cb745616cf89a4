/* Reaching a server through the host's HTTP or SOCKS proxy. */
#include "net/gateway/outbound.h"

#define PROXY_SECONDS 60

static bool is_web_port(uint16_t port)
{
	return port == HTTP_PORT || port == HTTPS_PORT;
}

/* The host's ssh and database clients know of no proxy, and most proxies refuse their ports. */
static void on_proxy_failure(struct outbound *conn)
{
	if (is_web_port(conn->port) || !conn->addresses.len) {
		outbound_give_up(conn, FAILED_PROXY, NULL);
		return;
	}
	close_fd(&conn->relay.outer);
	outbound_go_direct(conn);
}

/* The send buffer of a new connection has room for a whole head. */
static bool tell_proxy(struct outbound *conn, const struct buffer *head)
{
	return send(conn->relay.outer, head->data, head->len, MSG_NOSIGNAL) == (ssize_t)head->len;
}

static void ask_proxy(struct outbound *conn, const struct buffer *request, relay_reader *reader)
{
	if (tell_proxy(conn, request))
		relay_await(&conn->relay, conn->relay.outer, PROXY_SECONDS, reader);
	else
		on_proxy_failure(conn);
}

static bool read_proxy_answer(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	struct span head = http_head(bytes.at, bytes.len);

	if (!head.len && !final)
		return false;
	if (proxy_granted(head)) {
		splice_buffer_skip(conn->relay.outer, head.len);
		outbound_carry(conn);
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
		outbound_give_up(conn, DENIED_GREETING, NULL);
	} else if (!tell_proxy(conn, &request)) {
		on_proxy_failure(conn);
	} else {
		splice_buffer_skip(conn->relay.inner, head.len);
		relay_carry_in(&conn->relay);
		relay_carry_out(&conn->relay);
	}
	return true;
}

static void ask_http_proxy(struct outbound *conn)
{
	AUTO(buffer) request = { 0 };

	proxy_connect(conn->proxy, conn->host.text, conn->port, &request);
	ask_proxy(conn, &request, read_proxy_answer);
}

static bool read_socks_reply(void *context, struct span bytes, bool final);

/* Even a socks5:// proxy is given the name if the host cannot resolve it. */
static void ask_socks_proxy(struct outbound *conn)
{
	bool by_address = conn->proxy->kind == PROXY_SOCKS5 && conn->addresses.len;
	struct address_text address = address_show(conn->addresses.at[0]);
	AUTO(buffer) request = { 0 };

	socks_request(conn->socks_step, conn->proxy, by_address ? address.text : conn->host.text,
		      conn->port, &request);
	ask_proxy(conn, &request, read_socks_reply);
}

static bool read_socks_reply(void *context, struct span bytes, bool final)
{
	struct outbound *conn = context;
	int len = socks_read(&conn->socks_step, conn->proxy, bytes);

	if (len == 0 && !final)
		return false;
	if (len <= 0) {
		on_proxy_failure(conn);
		return true;
	}
	splice_buffer_skip(conn->relay.outer, len);
	if (conn->socks_step == SOCKS_CONNECTED)
		outbound_carry(conn);
	else
		ask_socks_proxy(conn);
	return true;
}

static void on_proxy_dialled(void *context, int fd)
{
	struct outbound *conn = context;

	conn->relay.outer = fd;
	if (fd < 0)
		on_proxy_failure(conn);
	else if (conn->proxy->kind != PROXY_HTTP)
		ask_socks_proxy(conn);
	else if (conn->port != HTTP_PORT)
		ask_http_proxy(conn);
	else if (conn->keepers && !outbound_answer_keeper(conn, -1))
		relay_abort(&conn->relay);
	else
		relay_await(&conn->relay, conn->relay.inner, 0, read_plain_request);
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

void via_proxy_start(struct outbound *conn)
{
	conn->lookup = (struct lookup){ .done = on_proxy_looked_up, .context = conn };
	names_look_up(conn->loop, &conn->proxy->host, &conn->lookup);
}
