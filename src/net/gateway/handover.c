#include "net/gateway/handover.h"

#include "net/link.h"
#include "session/util/local.h"
#include "session/util/text.h"

static void on_message(int link, short what UNUSED, void *context)
{
	struct gateway_loop *loop = context;
	struct link_message message;
	int r = local_receive(link, &message, sizeof(message), 1);

	if (r == -EAGAIN || r == -EMFILE)
		return;
	if (r < 0) {
		handover_stop(loop);
		return;
	}
	message.host.text[sizeof(message.host.text) - 1] = '\0';
	if (message.kind == LINK_DIAL && message.fd >= 0)
		outbound_dial(loop, take_fd(&message.fd), &message.host, message.port);
	else if (message.kind == LINK_LOG && message.verdict < VERDICT_COUNT)
		net_log_add(&loop->log, message.verdict, message.host.text, message.port, NULL);
	close_fd(&message.fd);
}

void handover_start(struct gateway_loop *loop, int link)
{
	handover_stop(loop);
	loop->keeper = loop_event(loop, link, EV_READ | EV_PERSIST, on_message, loop);
	event_add(loop->keeper, NULL);
}

void handover_stop(struct gateway_loop *loop)
{
	int link = loop->keeper ? event_get_fd(loop->keeper) : -1;

	event_drop(&loop->keeper);
	close_fd(&link);
}

const char *handover_add(struct gateway_loop *loop, const char *text)
{
	struct kept_server server;
	const char *problem = rule_parse(text, &server.rule);

	if (problem)
		return problem;
	list_each (known, &loop->kept)
		if (rule_equal(&known->rule, &server.rule))
			return NULL;
	server.rule.users = true;
	server.resolved = gateway_resolve_alias(server.rule);
	*list_push(&loop->kept) = server;
	return NULL;
}

bool handover_wanted(const struct gateway_loop *loop, const char *host, uint16_t port,
		     struct hostname *name)
{
	list_each (server, &loop->kept) {
		if (!rule_has_server(&server->resolved, host, port))
			continue;
		if (server->rule.kind == RULE_SUFFIX)
			return hostname_parse(host, strlen(host), name);
		*name = rule_host(&server->rule);
		return true;
	}
	return false;
}

bool handover_has_port(const struct gateway_loop *loop, uint16_t port)
{
	list_each (server, &loop->kept)
		if (server->rule.port == port)
			return true;
	return false;
}

int handover_send(struct gateway_loop *loop, int fd, const struct hostname *host, uint16_t port)
{
	struct link_message message = { .fd = fd, .kind = LINK_SERVE, .host = *host, .port = port };

	if (!loop->keeper)
		return -EPIPE;
	return local_send(event_get_fd(loop->keeper), &message, sizeof(message), 1, MSG_DONTWAIT);
}

bool handover_is_host_port(const struct gateway_loop *loop, const char *host, uint16_t port)
{
	bool is_open = false;

	list_each (open, &loop->plan->host_ports)
		is_open = is_open || *open == port;
	list_each (server, &loop->kept)
		if (rule_has_server(&server->rule, host, port) &&
		    rule_is_loopback(&server->resolved))
			return is_open;
	return false;
}
