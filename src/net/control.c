#include "session/net/control.h"

#include "session/net/gateway.h"
#include "session/net/servers.h"
#include "session/util/local.h"
#include "session/util/record.h"
#include "session/util/text.h"

#include <stdio.h>

#define ANSWER_MAX (16 << 10)
#define ANSWER_SECONDS 5

int net_control_listen(int dir)
{
	return local_listen(dir, NET_CONTROL);
}

/* With 0 `seconds` it waits for as long as the gateway lives. */
static int ask(int dir, const char *request, time_t seconds, struct record *answer)
{
	struct timeval timeout = { .tv_sec = seconds };
	AUTO_FD int fd = local_connect(dir, NET_CONTROL);
	AUTO(buffer) bytes = { 0 };
	int len;

	if (fd < 0)
		return fd;
	if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) < 0 ||
	    send(fd, request, strlen(request), MSG_NOSIGNAL) < 0)
		return or_errno(-1);
	len = or_errno(recv(fd, buffer_reserve(&bytes, ANSWER_MAX), ANSWER_MAX, 0));
	if (len == 0)
		return -ECONNRESET;
	if (len < 0)
		return len == -EAGAIN ? -ETIMEDOUT : len;
	buffer_resize(&bytes, len);
	return record_parse(answer, &bytes);
}

int net_control_allow(int dir, const struct rule *rule, struct error *err)
{
	AUTO_FREE char *host = rule_show(rule);
	AUTO_FREE char *request = format("allow %s", host);
	AUTO(record) answer = { 0 };
	int r = ask(dir, request, ANSWER_SECONDS, &answer);

	if (r == -ENOENT || r == -ECONNREFUSED || r == -ECONNRESET || r == -EPIPE)
		return 0;
	if (r < 0)
		return fail(err, -r, "cannot reach the session's gateway");
	if (record_next(&answer))
		return refuse(err, EINVAL, "cannot allow '%s': %s", host, record_get_text(&answer));
	return 1;
}

int net_control_keep(int dir, const struct rules *servers, struct error *err)
{
	AUTO(buffer) request = { 0 };
	AUTO(record) answer = { 0 };
	int r;

	buffer_add_text(&request, "keep ");
	list_each (server, servers) {
		AUTO_FREE char *text = rule_show(server);

		buffer_format(&request, " %s", text);
	}
	r = ask(dir, request.data, 0, &answer);
	if (r < 0)
		return fail(err, -r, "cannot reach the session's gateway");
	if (record_next(&answer))
		return refuse(err, EINVAL, "cannot keep the keys outside: %s",
			      record_get_text(&answer));
	return 0;
}

void servers_list(int dir, struct servers *servers)
{
	AUTO(record) answer = { 0 };

	if (ask(dir, "servers", ANSWER_SECONDS, &answer) < 0)
		return;
	while (record_next(&answer)) {
		struct server server = { .port = record_get_number(&answer) };
		const char *address = record_get_text(&answer);

		if (answer.damaged || address[strspn(address, "0123456789.:")])
			return;
		snprintf(server.address, sizeof(server.address), "%s", address);
		*list_push(servers) = server;
	}
}

void servers_release(struct servers *servers)
{
	free(take(servers).at);
}
