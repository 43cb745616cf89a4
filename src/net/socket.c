#include "session/net/socket.h"

#include "session/util/error.h"

int socket_open(struct address address)
{
	return or_errno(
		socket(address_family(address), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

int socket_listen(int fd, struct address address, uint16_t port)
{
	AUTO_FD int listener = fd;
	union socket_address at;
	socklen_t len = address_to_socket(address, port, &at);

	if (listener < 0)
		return listener;
	socket_set(listener, SOL_SOCKET, SO_REUSEADDR, 1);
	if (bind(listener, &at.any, len) < 0 || listen(listener, SOMAXCONN) < 0)
		return or_errno(-1);
	return take_fd(&listener);
}

int socket_connect(int fd, struct address address, uint16_t port)
{
	union socket_address to;
	socklen_t len = address_to_socket(address, port, &to);
	int r = or_errno(connect(fd, &to.any, len));

	return r == -EINPROGRESS ? 0 : r;
}

int socket_accept(int listener)
{
	return or_errno(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int socket_error(int fd)
{
	socklen_t len = sizeof(int);
	int code = 0;

	if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &len) < 0)
		return or_errno(-1);
	return -code;
}

struct address socket_name(int fd, uint16_t *port)
{
	union socket_address name = { .v6.sin6_family = AF_INET6 };

	getsockname(fd, &name.any, &(socklen_t){ sizeof(name) });
	return address_from_socket(&name.any, port);
}

void socket_set(int fd, int level, int option, int value)
{
	setsockopt(fd, level, option, &value, sizeof(value));
}

void socket_reset(int *fd)
{
	if (*fd >= 0)
		setsockopt(*fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
			   sizeof(struct linger));
	close_fd(fd);
}
