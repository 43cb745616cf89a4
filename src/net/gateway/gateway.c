#include "session/net/gateway.h"

#include "net/gateway/confine.h"
#include "net/gateway/inbound.h"
#include "net/gateway/jobs.h"
#include "net/wire/netlink.h"
#include "session/net/control.h"
#include "session/util/process.h"

#include <poll.h>
#include <signal.h>

#define DRAIN_MS 2000
#define FILTER_MS 1000

/* What the gateway inherits. They are opened before the fork, where a failure can be reported. */
enum {
	FD_LINK,
	FD_LOG,
	FD_CONTROL,
	FD_ROUTES,
	FD_PUBLISHED
};

struct inheritance {
	int fds[FD_PUBLISHED + SERVERS_MAX];
	size_t len;
	struct net_log log;
};

static void inheritance_release(struct inheritance *inheritance)
{
	for (size_t i = 0; i < inheritance->len; i++)
		close_fd(&inheritance->fds[i]);
}

static int inherit(struct inheritance *inheritance, int fd)
{
	inheritance->fds[inheritance->len++] = fd;
	return fd < 0 ? fd : 0;
}

static void on_stop(int fd UNUSED, short what UNUSED, void *context)
{
	struct gate *gate = context;

	gate->stopping = true;
}

/* On older kernels its last close waits for an RCU grace period, unless one has passed. */
static void on_filter_settled(int fd UNUSED, short what UNUSED, void *context)
{
	struct gate *gate = context;

	close_fd(&gate->inner.filter);
}

static int serve(struct gate *gate, const int *fds)
{
	gate->base = event_base_new();
	if (!gate->base || jobs_start(gate) < 0)
		return -ENOMEM;
	if (confine_gateway_calls() < 0)
		return -EPERM;
	if (inner_sockets_receive(fds[FD_LINK], &gate->inner) < 0)
		return 0;
	resolver_start(gate);
	outbound_start(gate);
	inbound_start(gate, fds + FD_PUBLISHED);
	requests_start(gate, fds[FD_CONTROL]);
	event_add(gate_event(gate, fds[FD_LINK], EV_READ, on_stop, gate), NULL);
	event_add_ms(gate_event(gate, -1, 0, on_filter_settled, gate), FILTER_MS);
	while (!gate->stopping || gate->senders)
		if (event_base_loop(gate->base, EVLOOP_ONCE) != 0)
			return -EIO;
	return 0;
}

static int become_gateway(struct gateway_plan *plan, const struct inheritance *inheritance,
			  pid_t parent)
{
	struct gate gate = { .plan = plan,
			     .log = inheritance->log,
			     .routes = inheritance->fds[FD_ROUTES] };

	close_other_fds(inheritance->fds, inheritance->len);
	return confine_gateway(parent) ?: serve(&gate, inheritance->fds);
}

static int publish(struct inheritance *inheritance, const struct ports *ports, struct error *err)
{
	if (ports->len > SERVERS_MAX)
		return refuse(err, E2BIG, "cannot publish more than %d ports", SERVERS_MAX);
	list_each (port, ports) {
		int r = inherit(inheritance,
				socket_listen(socket_open(LOOPBACK4), LOOPBACK4, *port));

		if (r < 0) {
			fail(err, -r, "cannot publish port %u", *port);
			return hint(err,
				    "without --publish it gets an address of the session's own, "
				    "which 'session list' shows");
		}
	}
	return 0;
}

static int open_inheritance(struct inheritance *inheritance, const struct gateway_plan *plan,
			    int dir, int *link)
{
	int pair[2], r;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return or_errno(-1);
	*link = pair[0];
	inherit(inheritance, pair[1]);
	if (send(pair[1], &plan->host_ports, sizeof(plan->host_ports), 0) < 0)
		return or_errno(-1);
	r = net_log_open(&inheritance->log, dir);
	inherit(inheritance, inheritance->log.fd);
	r = r ?: inherit(inheritance, net_control_listen(dir));
	return r ?: inherit(inheritance, netlink_open(NETLINK_ROUTE));
}

int gateway_start(struct gateway *gateway, struct gateway_plan *plan, int dir, struct error *err)
{
	AUTO(inheritance) inheritance = { 0 };
	AUTO_FD int link = -1;
	pid_t parent = getpid(), pid;
	int r = open_inheritance(&inheritance, plan, dir, &link);

	if (r < 0)
		return fail(err, -r, "cannot prepare the network gateway");
	r = publish(&inheritance, plan->publish, err);
	if (r < 0)
		return r;
	pid = fork();
	if (pid < 0)
		return fail(err, errno, "cannot start the network gateway");
	if (pid == 0)
		_exit(become_gateway(plan, &inheritance, parent) < 0 ? EXIT_FAILED : 0);
	*gateway = (struct gateway){ .pid = pid, .link = take_fd(&link) };
	return 0;
}

void gateway_stop(struct gateway *gateway)
{
	struct pollfd hangup = { .fd = gateway->link };
	bool late;

	if (!gateway->pid)
		return;
	shutdown(gateway->link, SHUT_WR);
	late = TEMP_FAILURE_RETRY(poll(&hangup, 1, DRAIN_MS)) <= 0;
	/* This changes no status of one that is already exiting. */
	kill(gateway->pid, SIGKILL);
	gateway->failed = process_wait(take(&gateway->pid)) > 0 && !late;
	close_fd(&gateway->link);
}
