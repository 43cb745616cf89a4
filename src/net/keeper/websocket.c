#include "net/keeper/websocket.h"

#include "net/keeper/upstream.h"

#include <poll.h>

#define PIECE (16 << 10)
#define OPENING_MS 60000

struct websocket {
	const struct site *site;
	CURL *easy;
	curl_socket_t server;
	int client;
	struct MHD_UpgradeResponseHandle *handle;
	struct strings secrets;
	struct answer in, out; /* to the agent, and from it */
};

/* Each of the four steps returns 1 if it has moved some bytes, 0 if it must wait, or -1. */

static int from_curl(CURLcode code, size_t len)
{
	if (code == CURLE_AGAIN)
		return 0;
	return code == CURLE_OK && len ? 1 : -1;
}

static int from_call(ssize_t len)
{
	if (len < 0 && errno == EAGAIN)
		return 0;
	return len > 0 ? 1 : -1;
}

static int send_to_server(struct websocket *websocket)
{
	struct span ready = answer_ready(&websocket->out);
	size_t len = 0;
	CURLcode code = libcurl.curl_easy_send(websocket->easy, ready.at, ready.len, &len);

	answer_skip(&websocket->out, len);
	return from_curl(code, len);
}

static int receive_from_server(struct websocket *websocket)
{
	char piece[PIECE];
	size_t len = 0;
	CURLcode code = libcurl.curl_easy_recv(websocket->easy, piece, sizeof(piece), &len);

	answer_add_frames(&websocket->in, piece, len);
	return from_curl(code, len);
}

static int send_to_client(struct websocket *websocket)
{
	struct span ready = answer_ready(&websocket->in);
	ssize_t len = send(websocket->client, ready.at, ready.len, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (len > 0)
		answer_skip(&websocket->in, len);
	return from_call(len);
}

static int receive_from_client(struct websocket *websocket)
{
	char piece[PIECE];
	ssize_t len = recv(websocket->client, piece, sizeof(piece), MSG_DONTWAIT);

	if (len > 0)
		answer_add_body(&websocket->out, piece, len);
	return from_call(len);
}

static bool await_server(const struct websocket *websocket, short events)
{
	return poll(&(struct pollfd){ websocket->server, events, 0 }, 1, OPENING_MS) > 0;
}

static CURLcode send_opening(struct websocket *websocket, const struct request *request,
			     const struct forward *forward)
{
	struct buffer *head = &websocket->out.body;

	buffer_format(head, "GET %s HTTP/1.1\r\n", request->target);
	list_each (line, &forward->lines)
		buffer_format(head, "%s\r\n", *line);
	buffer_add_text(head, "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
	while (answer_ready(&websocket->out).len) {
		int r = send_to_server(websocket);

		if (r < 0 || (!r && !await_server(websocket, POLLOUT)))
			return CURLE_SEND_ERROR;
	}
	return CURLE_OK;
}

static CURLcode receive_opening(struct websocket *websocket, struct answer *answer)
{
	AUTO(buffer) received = { 0 };
	size_t used = 0;

	while (!answer->has_head) {
		struct span head = http_head(buffer_text(&received) + used, received.len - used);
		size_t len = 0;
		CURLcode code;

		if (head.len) {
			used += head.len;
			while (head.len)
				answer_add_line(answer, http_next_line(&head));
			continue;
		}
		if (received.len > HEAD_MAX)
			return CURLE_RECV_ERROR;
		code = libcurl.curl_easy_recv(websocket->easy, buffer_reserve(&received, PIECE),
					      PIECE, &len);
		buffer_resize(&received, received.len + len);
		if (from_curl(code, len) < 0 || (!len && !await_server(websocket, POLLIN)))
			return CURLE_RECV_ERROR;
	}
	answer_add_frames(&websocket->in, received.data + used, received.len - used);
	return CURLE_OK;
}

CURLcode websocket_open(struct websocket **opened, const struct site *site,
			const struct request *request, const struct forward *forward,
			struct answer *answer)
{
	static const struct strings none;
	struct websocket *websocket = *opened = xcalloc(1, sizeof(*websocket));
	CURLcode code;

	*websocket = (struct websocket){ .site = site,
					 .easy = upstream_handle(site, forward->url),
					 .in.secrets = &websocket->secrets,
					 .out.secrets = &none };
	strings_extend(&websocket->secrets, &forward->secrets);
	libcurl.curl_easy_setopt(websocket->easy, CURLOPT_CONNECT_ONLY, 1L);
	code = libcurl.curl_easy_perform(websocket->easy);
	if (code != CURLE_OK)
		return code;
	code = libcurl.curl_easy_getinfo(websocket->easy, CURLINFO_ACTIVESOCKET,
					 &websocket->server);
	if (code != CURLE_OK)
		return code;
	code = send_opening(websocket, request, forward);
	if (code != CURLE_OK)
		return code;
	return receive_opening(websocket, answer);
}

/* Each direction either has bytes to send, or has room to receive some. */
static void *relay(void *context)
{
	struct websocket *websocket = context;

	for (;;) {
		bool has_in = answer_ready(&websocket->in).len;
		bool has_out = answer_ready(&websocket->out).len;
		int in = has_in ? send_to_client(websocket) : receive_from_server(websocket);
		int out = has_out ? send_to_server(websocket) : receive_from_client(websocket);
		struct pollfd awaited[] = {
			{ has_in ? websocket->client : websocket->server, has_in ? POLLOUT : POLLIN,
			  0 },
			{ has_out ? websocket->server : websocket->client,
			  has_out ? POLLOUT : POLLIN, 0 },
		};

		if (take(&websocket->in.echoed))
			site_log(websocket->site, DENIED_ECHO);
		if (in < 0 || out < 0)
			break;
		if (!in && !out)
			poll(awaited, ARRAY_SIZE(awaited), -1);
	}
	microhttpd.MHD_upgrade_action(websocket->handle, MHD_UPGRADE_ACTION_CLOSE);
	websocket_free(websocket);
	return NULL;
}

void websocket_relay(void *pointer, struct MHD_Connection *connection UNUSED, void *exchange UNUSED,
		     const char *early, size_t early_len, int client,
		     struct MHD_UpgradeResponseHandle *handle)
{
	struct websocket *websocket = take((struct websocket **)pointer);
	pthread_t thread;

	websocket->client = client;
	websocket->handle = handle;
	if (early_len)
		answer_add_body(&websocket->out, early, early_len);
	if (pthread_create(&thread, NULL, relay, websocket) == 0) {
		pthread_detach(thread);
		return;
	}
	microhttpd.MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CLOSE);
	websocket_free(websocket);
}

void websocket_free(struct websocket *websocket)
{
	if (!websocket)
		return;
	libcurl.curl_easy_cleanup(websocket->easy);
	answer_release(&websocket->in);
	answer_release(&websocket->out);
	strings_release(&websocket->secrets);
	free(websocket);
}
