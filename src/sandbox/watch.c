#include "session/sandbox/watch.h"

#include "session/sandbox/channel.h"
#include "session/util/local.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>

#define PLAN_FDS (2 + RESOURCE_COUNT)

#define SHORTEST_INTERVAL_MS 50
#define LONGEST_INTERVAL_MS 1000

int watch_begin(int channel, const struct watch_plan *plan, struct error *err)
{
	AUTO_FD int ours = -1, theirs = -1;
	int ends[2], r;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, errno, "cannot start the watchdog");
	ours = ends[0];
	theirs = ends[1];
	/* The plan has more descriptors than a packet holds. */
	r = local_send(ours, plan, sizeof(*plan), PLAN_FDS, 0);
	if (r < 0)
		return fail(err, -r, "cannot start the watchdog");
	r = channel_send(channel, &PACKET(.type = PACKET_PLAN, .fds[0] = theirs));
	return r < 0 ? fail(err, -r, "cannot reach the sandbox") : take_fd(&ours);
}

int watch_accept(int channel, struct watch_plan *plan, struct error *err)
{
	AUTO(packet) packet = PACKET();
	int r = channel_receive(channel, &packet);

	if (r < 0)
		return fail(err, -r, "the watchdog got no plan");
	r = local_receive(packet.fds[0], plan, sizeof(*plan), PLAN_FDS);
	return r < 0 ? fail(err, -r, "the watchdog got no plan") : take_fd(&packet.fds[0]);
}

int watch_receive(int link, struct alarm *alarm)
{
	if (poll(&(struct pollfd){ link, POLLIN, 0 }, 1, 0) <= 0)
		return -EAGAIN;
	return local_receive(link, alarm, sizeof(*alarm), 0);
}

int watch_tell_disk(int link, uint64_t used)
{
	return local_send(link, &used, sizeof(used), 0, 0);
}

int watch_interval(uint64_t headroom)
{
	return MAX(SHORTEST_INTERVAL_MS, MIN(headroom / FILL_RATE, LONGEST_INTERVAL_MS));
}

/* Killing a process frees none of it, so it must leave room for the processes. */
uint64_t scratch_size(const struct watch_options *options)
{
	uint64_t share = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4;
	uint64_t limit = options ? options->limits.of[RESOURCE_MEMORY] : 0;

	return limit ? MIN(share, limit / 2) : share;
}
