#include "session/net/socket-factory.h"

#include "session/net/socket.h"
#include "session/util/error.h"

#include <poll.h>

/* On loopback the handshake is nearly always over when connect() returns. */
#define HANDSHAKE_MS 1000

int nursery_open(struct nursery *nursery, struct address loopback, uint16_t port)
{
	nursery->listener = socket_listen(socket_open(loopback), loopback, port);
	if (nursery->listener < 0)
		return nursery->listener;
	nursery->seed = socket_open(loopback);
	return nursery->seed < 0 ? nursery->seed : 0;
}

static int dissolve(int fd)
{
	struct sockaddr nobody = { .sa_family = AF_UNSPEC };
	int r = or_errno(connect(fd, &nobody, sizeof(nobody)));

	socket_error(fd);
	return r;
}

/* The agent may connect there too. What is accepted from it serves as well, once dissolved. */
int nursery_socket(const struct nursery *nursery)
{
	struct pollfd arrival = { .fd = nursery->listener, .events = POLLIN };
	AUTO_FD int fd = -1;
	uint16_t port;
	struct address address = socket_name(nursery->listener, &port);
	int r = socket_connect(nursery->seed, address, port);

	if (r < 0)
		return r;
	poll(&arrival, 1, HANDSHAKE_MS);
	fd = socket_accept(nursery->listener);
	dissolve(nursery->seed);
	if (fd < 0)
		return fd;
	return dissolve(fd) ?: take_fd(&fd);
}
