#include "net/gateway/dns-server.h"

#include "session/util/buffer.h"

#define STREAMS_MAX 256
#define IDLE_MS 10000

struct dns_server {
	struct gateway_loop *loop;
	dns_request_fn *on_request;
	size_t streams;
};

/*
 * A TCP connection, on which each message follows its length. It is not read while a query waits
 * for its reply, so it outlives that query.
 */
struct dns_stream {
	struct dns_server *server;
	int fd;
	struct event *readable;
	uint8_t bytes[NS_INT16SZ + NS_PACKETSZ];
	size_t len;
};

static void close_stream(struct dns_stream *stream)
{
	stream->server->streams--;
	event_drop(&stream->readable);
	close_fd(&stream->fd);
	free(stream);
}

/* The send buffer holds the longest reply, so only a client that does not read can fill it. */
static void send_on_stream(struct dns_stream *stream, const void *reply, size_t len)
{
	AUTO(buffer) message = { 0 };

	buffer_add(&message, &(uint16_t){ htons(len) }, NS_INT16SZ);
	buffer_add(&message, reply, len);
	if (send(stream->fd, message.data, message.len, MSG_NOSIGNAL) == (ssize_t)message.len)
		event_add_ms(stream->readable, IDLE_MS);
	else
		close_stream(stream);
}

static void send_packet(const struct dns_request *request, const void *reply, size_t len)
{
	sendto(request->loop->inner.resolver, reply, len, 0,
	       (const struct sockaddr *)&request->sender, sizeof(request->sender));
}

void dns_server_send(const struct dns_request *request, const void *reply, size_t len)
{
	if (request->stream)
		send_on_stream(request->stream, reply, len);
	else if (len <= NS_PACKETSZ)
		send_packet(request, reply, len);
	else
		dns_server_send_code(request, DNS_TRUNCATED);
}

void dns_server_send_code(const struct dns_request *request, int code)
{
	struct dns_message reply = dns_reply(&request->query, code);

	if (request->stream)
		send_on_stream(request->stream, reply.bytes, reply.len);
	else
		send_packet(request, reply.bytes, reply.len);
}

static void dispatch(const struct dns_server *server, struct dns_request *request,
		     const void *bytes, size_t len)
{
	int code = dns_parse_query(bytes, len, &request->query);

	if (code == ns_r_noerror)
		server->on_request(request);
	else if (code > 0)
		dns_server_send_code(request, code);
	else if (request->stream)
		close_stream(request->stream);
}

static void on_packet(int fd, short what UNUSED, void *context)
{
	const struct dns_server *server = context;
	struct dns_request request = { .loop = server->loop };
	uint8_t packet[NS_PACKETSZ];
	ssize_t len = recvfrom(fd, packet, sizeof(packet), 0, (struct sockaddr *)&request.sender,
			       &(socklen_t){ sizeof(request.sender) });

	if (len >= 0)
		dispatch(server, &request, packet, len);
}

static void on_stream_readable(int fd, short what UNUSED, void *context)
{
	struct dns_stream *stream = context;
	struct dns_request request = { .loop = stream->server->loop, .stream = stream };
	size_t missing = dns_frame_size(stream->bytes, stream->len) - stream->len;
	ssize_t len = recv(fd, stream->bytes + stream->len, missing, 0);
	size_t size;

	stream->len += len > 0 ? len : 0;
	size = dns_frame_size(stream->bytes, stream->len);
	if (len <= 0 || size > sizeof(stream->bytes)) {
		close_stream(stream);
	} else if (stream->len < size) {
		event_add_ms(stream->readable, IDLE_MS);
	} else {
		stream->len = 0;
		dispatch(stream->server, &request, stream->bytes + NS_INT16SZ, size - NS_INT16SZ);
	}
}

static void accept_stream(struct gateway_loop *loop, int fd, void *context)
{
	struct dns_server *server = context;
	struct dns_stream *stream;

	if (server->streams == STREAMS_MAX) {
		socket_reset(&fd);
		return;
	}
	server->streams++;
	socket_set(fd, SOL_SOCKET, SO_SNDBUF, 2 * NS_MAXMSG);
	stream = xcalloc(1, sizeof(*stream));
	stream->server = server;
	stream->fd = fd;
	stream->readable = loop_event(loop, fd, EV_READ, on_stream_readable, stream);
	event_add_ms(stream->readable, IDLE_MS);
}

void dns_server_start(struct gateway_loop *loop, dns_request_fn *on_request)
{
	struct dns_server *server = xcalloc(1, sizeof(*server));

	*server = (struct dns_server){ .loop = loop, .on_request = on_request };
	event_add(loop_event(loop, loop->inner.resolver, EV_READ | EV_PERSIST, on_packet, server),
		  NULL);
	listener_start(loop, loop->inner.resolver_tcp, accept_stream, server);
}
