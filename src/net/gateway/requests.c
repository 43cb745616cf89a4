/* The gateway's answers on its control socket. */
#include "net/gateway/inbound.h"
#include "session/util/record.h"
#include "session/util/text.h"

#define REQUEST_MAX 512

static const char *allow(struct gate *gate, const char *text)
{
	struct host_ports *ports = &gate->plan->host_ports;
	size_t known = ports->len;
	struct rule rule;
	const char *problem = rule_parse(text, &rule);
	int r;

	rule.users = true;
	problem = problem ?: gateway_plan_add(gate->plan, &rule);
	if (problem || ports->len == known)
		return problem;
	r = outbound_open_host_port(gate, rule.port);
	if (r == 0)
		return NULL;
	ports->len = known;
	if (r == -ENOSPC)
		return "no more host ports can be added until the session is stopped";
	return r == -EADDRINUSE ? "the agent itself listens on that port" : strerror(-r);
}

static void list_servers(struct gate *gate, struct buffer *answer)
{
	AUTO(servers) servers = { 0 };

	inbound_list(gate, &servers);
	list_each (server, &servers) {
		record_row(answer, "server");
		record_number(answer, server->port);
		record_text(answer, server->address);
	}
}

static void on_request(int fd, short what UNUSED, void *gate)
{
	AUTO_FD int client = fd;
	AUTO(buffer) answer = { 0 };
	char request[REQUEST_MAX + 1] = "";
	const char *rule, *problem = NULL;

	if (recv(client, request, REQUEST_MAX, 0) <= 0)
		return;
	rule = skip_prefix(request, "allow ");
	if (rule)
		problem = allow(gate, rule);
	else if (streq(request, "servers"))
		list_servers(gate, &answer);
	else
		problem = "the session was started by another version";
	if (problem) {
		record_row(&answer, "error");
		record_text(&answer, problem);
	}
	record_end(&answer);
	send(client, answer.data, answer.len, MSG_NOSIGNAL);
}

static void take_client(struct gate *gate, int fd, void *context UNUSED)
{
	if (event_base_once(gate->base, fd, EV_READ, on_request, gate, NULL) < 0)
		close_fd(&fd);
}

void requests_start(struct gate *gate, int listener)
{
	listener_start(gate, listener, take_client, NULL);
}
