#include "net/keeper/upstream.h"

#include "session/util/text.h"

#include <poll.h>

#define HANGUP_CHECK_MS 1000
#define IDLE_MAX 16
/* An answer that starts before the request has ended must wait in memory. */
#define EARLY_ANSWER_MAX (16 << 20)

#define set_option(easy, option, value) libcurl.curl_easy_setopt(easy, CURLOPT_##option, value)

static curl_socket_t open_socket(void *site, curlsocktype purpose UNUSED,
				 struct curl_sockaddr *address UNUSED)
{
	int fd = site_dial(site);

	return fd < 0 ? CURL_SOCKET_BAD : fd;
}

static int skip_connect(void *context UNUSED, curl_socket_t fd UNUSED, curlsocktype purpose UNUSED)
{
	return CURL_SOCKOPT_ALREADY_CONNECTED;
}

CURL *upstream_handle(const struct site *site, const char *url)
{
	const struct buffer *roots = &site->keeper->roots;
	struct curl_blob blob = { roots->data, roots->len, CURL_BLOB_NOCOPY };
	CURL *easy = libcurl.curl_easy_init();

	if (!easy)
		out_of_memory();
	set_option(easy, URL, url);
	set_option(easy, NOSIGNAL, 1L);
	set_option(easy, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	/* Any path keeps libcurl from looking the name up. */
	set_option(easy, UNIX_SOCKET_PATH, "gateway");
	set_option(easy, OPENSOCKETFUNCTION, open_socket);
	set_option(easy, OPENSOCKETDATA, site);
	set_option(easy, SOCKOPTFUNCTION, skip_connect);
	set_option(easy, CAINFO, (char *)NULL);
	if (roots->len)
		set_option(easy, CAINFO_BLOB, &blob);
	return easy;
}

static size_t on_line(char *line, size_t size UNUSED, size_t len, void *context)
{
	struct upstream *upstream = context;

	answer_add_line(upstream->answer, http_next_line(&(struct span){ line, len }));
	return len;
}

static size_t on_body(char *bytes, size_t size UNUSED, size_t len, void *context)
{
	struct upstream *upstream = context;

	if (!upstream->sent_all && upstream->answer->body.len > EARLY_ANSWER_MAX)
		return 0;
	answer_add_body(upstream->answer, bytes, len);
	return len;
}

static size_t on_room(char *room, size_t size UNUSED, size_t capacity, void *context)
{
	struct upstream *upstream = context;
	struct span *unsent = &upstream->unsent;
	size_t len = unsent->len < capacity ? unsent->len : capacity;

	if (!len) {
		upstream->paused = !upstream->sent_all;
		return upstream->paused ? CURL_READFUNC_PAUSE : 0;
	}
	memcpy(room, unsent->at, len);
	*unsent = (struct span){ unsent->at + len, unsent->len - len };
	return len;
}

static void add_line(struct upstream *upstream, const char *line)
{
	upstream->lines = libcurl.curl_slist_append(upstream->lines, line);
	if (!upstream->lines)
		out_of_memory();
}

/* To libcurl, "Name:" means to send no such field of its own, and "Name;" to send an empty one. */
static void add_lines(struct upstream *upstream, const struct strings *lines)
{
	list_each (line, lines) {
		size_t len = strcspn(*line, ":");
		AUTO_FREE char *empty = format("%.*s;", (int)len, *line);

		add_line(upstream, streq(*line + len, ": ") ? empty : *line);
	}
	add_line(upstream, "Accept:");
	add_line(upstream, "Expect:");
}

void upstream_begin(struct upstream *upstream, const struct request *request,
		    const struct forward *forward)
{
	struct site *site = upstream->site;
	CURL *easy = upstream_handle(site, forward->url);

	add_lines(upstream, &forward->lines);
	set_option(easy, HTTPHEADER, upstream->lines);
	set_option(easy, REQUEST_TARGET, request->target);
	set_option(easy, CUSTOMREQUEST, request->method);
	if (streq(request->method, "HEAD")) {
		set_option(easy, NOBODY, 1L);
	} else if (forward->length != BODY_NONE) {
		set_option(easy, UPLOAD, 1L);
		set_option(easy, INFILESIZE_LARGE, (curl_off_t)forward->length);
	}
	set_option(easy, READFUNCTION, on_room);
	set_option(easy, READDATA, upstream);
	set_option(easy, HEADERFUNCTION, on_line);
	set_option(easy, HEADERDATA, upstream);
	set_option(easy, WRITEFUNCTION, on_body);
	set_option(easy, WRITEDATA, upstream);

	pthread_mutex_lock(&site->lock);
	upstream->multi = site->idle.len ? site->idle.at[--site->idle.len] : NULL;
	pthread_mutex_unlock(&site->lock);
	upstream->multi = upstream->multi ?: libcurl.curl_multi_init();
	upstream->easy = easy;
	if (!upstream->multi || libcurl.curl_multi_add_handle(upstream->multi, easy) != CURLM_OK)
		out_of_memory();
}

static void finish(struct upstream *upstream, CURLcode result)
{
	upstream->done = true;
	upstream->result = result;
	if (result == CURLE_OK)
		answer_flush(upstream->answer);
}

static void perform(struct upstream *upstream)
{
	const CURLMsg *message;
	int count;

	if (libcurl.curl_multi_perform(upstream->multi, &count) != CURLM_OK)
		finish(upstream, CURLE_FAILED_INIT);
	else if ((message = libcurl.curl_multi_info_read(upstream->multi, &count)))
		finish(upstream, message->data.result);
}

static void run_until(struct upstream *upstream, bool (*is_ready)(const struct upstream *))
{
	struct pollfd hangup = { upstream->client, POLLRDHUP, 0 };

	if (!upstream->done && take(&upstream->paused))
		libcurl.curl_easy_pause(upstream->easy, CURLPAUSE_CONT);
	while (!upstream->done && !is_ready(upstream)) {
		int events = 0;

		perform(upstream);
		if (upstream->done || is_ready(upstream))
			return;
		libcurl.curl_multi_poll(upstream->multi, NULL, 0, HANGUP_CHECK_MS, &events);
		if (!events && poll(&hangup, 1, 0) > 0)
			finish(upstream, CURLE_ABORTED_BY_CALLBACK);
	}
}

static bool has_sent(const struct upstream *upstream)
{
	return !upstream->unsent.len;
}

static bool has_head(const struct upstream *upstream)
{
	return upstream->answer->has_head;
}

static bool has_body(const struct upstream *upstream)
{
	return answer_ready(upstream->answer).len;
}

void upstream_send(struct upstream *upstream, const void *bytes, size_t len)
{
	upstream->unsent = (struct span){ bytes, len };
	run_until(upstream, has_sent);
	upstream->unsent.len = 0;
}

void upstream_await_head(struct upstream *upstream)
{
	upstream->sent_all = true;
	run_until(upstream, has_head);
}

void upstream_await_body(struct upstream *upstream)
{
	run_until(upstream, has_body);
}

void upstream_release(struct upstream *upstream)
{
	struct site *site = upstream->site;

	if (!upstream->multi)
		return;
	libcurl.curl_multi_remove_handle(upstream->multi, upstream->easy);
	libcurl.curl_easy_cleanup(upstream->easy);
	libcurl.curl_slist_free_all(upstream->lines);
	pthread_mutex_lock(&site->lock);
	if (site->idle.len < IDLE_MAX)
		*list_push(&site->idle) = take(&upstream->multi);
	pthread_mutex_unlock(&site->lock);
	if (upstream->multi)
		libcurl.curl_multi_cleanup(take(&upstream->multi));
}
