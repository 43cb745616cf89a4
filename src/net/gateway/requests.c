/* The gateway's answers on its control socket. */
#include "net/gateway/handover.h"
#include "net/gateway/inbound.h"
#include "net/link.h"
#include "session/util/record.h"
#include "session/util/text.h"

#define REQUEST_MAX (32 << 10)

static const char *allow(struct gateway_loop *loop, const char *text)
{
	struct host_ports *ports = &loop->plan->host_ports;
	size_t known = ports->len;
	struct rule rule;
	const char *problem = rule_parse(text, &rule);
	int r;

	if (problem)
		return problem;
	rule.users = true;
	problem = gateway_plan_add(loop->plan, &rule);
	if (problem || ports->len == known)
		return problem;
	r = outbound_open_host_port(loop, rule.port);
	if (r == 0)
		return NULL;
	ports->len = known;
	if (r == -ENOSPC)
		return "no more host ports can be added until the session is stopped";
	return r == -EADDRINUSE ? "the agent itself listens on that port" : strerror(-r);
}

static const char *keep(struct gateway_loop *loop, const char *text)
{
	AUTO_FREE char *servers = xstrdup(text);
	const char *problem = NULL;

	for (char *rest = servers, *server; !problem && (server = strtok_r(rest, " ", &rest));)
		problem = handover_add(loop, server);
	return problem;
}

static void list_servers(struct gateway_loop *loop, struct buffer *answer)
{
	AUTO(servers) servers = { 0 };

	inbound_list(loop, &servers);
	list_each (server, &servers) {
		record_row(answer, "server");
		record_number(answer, server->port);
		record_text(answer, server->address);
	}
}

static void on_request(int fd, short what UNUSED, void *loop)
{
	AUTO_FD int client = fd;
	AUTO(buffer) answer = { 0 };
	char request[REQUEST_MAX + 1] = "";
	const char *rule, *server, *problem = NULL;

	if (recv(client, request, REQUEST_MAX, 0) <= 0)
		return;
	if (streq(request, LINK_REQUEST)) {
		handover_start(loop, take_fd(&client));
		return;
	}
	rule = skip_prefix(request, "allow ");
	server = skip_prefix(request, "keep ");
	if (rule)
		problem = allow(loop, rule);
	else if (server)
		problem = keep(loop, server);
	else if (streq(request, "servers"))
		list_servers(loop, &answer);
	else
		problem = "the session was started by another version";
	if (problem) {
		record_row(&answer, "error");
		record_text(&answer, problem);
	}
	record_end(&answer);
	send(client, answer.data, answer.len, MSG_NOSIGNAL);
}

static void accept_client(struct gateway_loop *loop, int fd, void *context UNUSED)
{
	if (event_base_once(loop->base, fd, EV_READ, on_request, loop, NULL) < 0)
		close_fd(&fd);
}

void requests_start(struct gateway_loop *loop, int listener)
{
	listener_start(loop, listener, accept_client, NULL);
}
