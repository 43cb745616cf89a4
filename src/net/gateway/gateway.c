#include "session/net/gateway.h"

#include "net/gateway/confine.h"
#include "net/gateway/handover.h"
#include "net/gateway/inbound.h"
#include "net/gateway/workers.h"
#include "net/wire/netlink.h"
#include "session/net/control.h"
#include "session/util/process.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#define DRAIN_MS 2000
#define FILTER_MS 1000

/* What the gateway inherits. They are opened before the fork, where a failure can be reported. */
enum {
	FD_LINK,
	FD_LOG,
	FD_CONTROL,
	FD_NEWS,
	FD_ROUTES,
	FD_PUBLISHED
};

struct inherited {
	int fds[FD_PUBLISHED + SERVERS_MAX];
	size_t len;
	struct net_log log;
};

static void inherited_release(struct inherited *inherited)
{
	for (size_t i = 0; i < inherited->len; i++)
		close_fd(&inherited->fds[i]);
}

static int inherit(struct inherited *inherited, int fd)
{
	inherited->fds[inherited->len++] = fd;
	return fd < 0 ? fd : 0;
}

static void on_stop(int fd UNUSED, short what UNUSED, void *context)
{
	struct gateway_loop *loop = context;

	loop->stopping = true;
	handover_stop(loop);
}

/* On older kernels, closing the netfilter socket blocks unless an RCU grace period has passed. */
static void on_filter_settled(int fd UNUSED, short what UNUSED, void *context)
{
	struct gateway_loop *loop = context;

	close_fd(&loop->inner.filter);
}

static int serve(struct gateway_loop *loop, const int *fds)
{
	loop->base = event_base_new();
	if (!loop->base || workers_start(loop) < 0)
		return -ENOMEM;
	if (confine_gateway_calls() < 0)
		return -EPERM;
	if (netns_sockets_receive(fds[FD_LINK], &loop->inner) < 0)
		return 0;
	resolver_start(loop);
	outbound_start(loop);
	inbound_start(loop, fds + FD_PUBLISHED);
	requests_start(loop, fds[FD_CONTROL]);
	event_add(loop_event(loop, fds[FD_LINK], EV_READ, on_stop, loop), NULL);
	event_add_ms(loop_event(loop, -1, 0, on_filter_settled, loop), FILTER_MS);
	while (!loop->stopping || loop->senders)
		if (event_base_loop(loop->base, EVLOOP_ONCE) != 0)
			return -EIO;
	return 0;
}

static int become_gateway(struct gateway_plan *plan, const struct inherited *inherited,
			  pid_t parent)
{
	struct gateway_loop loop = { .plan = plan,
				     .log = inherited->log,
				     .routes = inherited->fds[FD_ROUTES] };
	int r;

	close_other_fds(inherited->fds, inherited->len);
	r = confine_gateway(parent);
	if (r < 0)
		return r;
	return serve(&loop, inherited->fds);
}

static int publish(struct inherited *inherited, const struct ports *ports, struct error *err)
{
	if (ports->len > SERVERS_MAX)
		return refuse(err, E2BIG, "cannot publish more than %d ports", SERVERS_MAX);
	list_each (port, ports) {
		int r = inherit(inherited, socket_listen(socket_open(LOOPBACK4), LOOPBACK4, *port));

		if (r < 0) {
			fail(err, -r, "cannot publish port %u", *port);
			return hint(err,
				    "without --publish it gets an address of the session's own, "
				    "which 'session list' shows");
		}
	}
	return 0;
}

static int open_inherited(struct inherited *inherited, const struct gateway_plan *plan, int dir,
			  int *link)
{
	int pair[2], r;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return or_errno(-1);
	*link = pair[0];
	inherit(inherited, pair[1]);
	if (send(pair[1], &plan->host_ports, sizeof(plan->host_ports), 0) < 0)
		return or_errno(-1);
	r = net_log_open(&inherited->log, dir);
	inherit(inherited, inherited->log.fd);
	if (r < 0)
		return r;
	r = inherit(inherited, net_control_listen(dir));
	if (r < 0)
		return r;
	inherited->log.news = or_errno(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
	r = inherit(inherited, inherited->log.news);
	if (r < 0)
		return r;
	return inherit(inherited, netlink_open(NETLINK_ROUTE));
}

int gateway_start(struct gateway *gateway, struct gateway_plan *plan, int dir, struct error *err)
{
	AUTO(inherited) inherited = { 0 };
	AUTO_FD int link = -1;
	pid_t parent = getpid(), pid;
	int r = open_inherited(&inherited, plan, dir, &link);

	if (r < 0)
		return fail(err, -r, "cannot prepare the network gateway");
	r = publish(&inherited, plan->publish, err);
	if (r < 0)
		return r;
	pid = fork();
	if (pid < 0)
		return fail(err, errno, "cannot start the network gateway");
	if (pid == 0)
		_exit(become_gateway(plan, &inherited, parent) < 0 ? EXIT_FAILED : 0);
	*gateway = (struct gateway){ .pid = pid,
				     .link = take_fd(&link),
				     .news = take_fd(&inherited.fds[FD_NEWS]) };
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
	/* If the gateway is already exiting, SIGKILL does not change its status. */
	kill(gateway->pid, SIGKILL);
	gateway->failed = process_wait(take(&gateway->pid)) > 0 && !late;
	close_fd(&gateway->link);
	close_fd(&gateway->news);
}
