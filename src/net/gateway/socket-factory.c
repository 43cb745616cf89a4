#include "session/net/socket-factory.h"

#include "session/net/socket.h"
#include "session/util/error.h"

#include <poll.h>

/* On loopback the handshake is nearly always over when connect() returns. */
#define HANDSHAKE_MS 1000

int socket_factory_open(struct socket_factory *factory, struct address loopback, uint16_t port)
{
	factory->listener = socket_listen(socket_open(loopback), loopback, port);
	if (factory->listener < 0)
		return factory->listener;
	factory->client = socket_open(loopback);
	return factory->client < 0 ? factory->client : 0;
}

static int disconnect(int fd)
{
	struct sockaddr nobody = { .sa_family = AF_UNSPEC };
	int r = or_errno(connect(fd, &nobody, sizeof(nobody)));

	socket_error(fd);
	return r;
}

/* The agent may connect to the listener too. Its connection does as well, once disconnected. */
int socket_factory_take(const struct socket_factory *factory)
{
	struct pollfd arrival = { .fd = factory->listener, .events = POLLIN };
	AUTO_FD int fd = -1;
	uint16_t port;
	struct address address = socket_name(factory->listener, &port);
	int r = socket_connect(factory->client, address, port);

	if (r < 0)
		return r;
	poll(&arrival, 1, HANDSHAKE_MS);
	fd = socket_accept(factory->listener);
	disconnect(factory->client);
	if (fd < 0)
		return fd;
	r = disconnect(fd);
	if (r < 0)
		return r;
	return take_fd(&fd);
}
