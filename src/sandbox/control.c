#include "session/sandbox/control.h"

#include "session/sandbox/channel.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define SOCKET_NAME "control"

/* The directory's own path may be too long for an address. */
static struct sockaddr_un address_in(const struct session *session)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/" SOCKET_NAME,
		 fd_path(session->dir).text);
	return address;
}

int control_listen(const struct session *session, struct error *err)
{
	AUTO_FD int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = address_in(session);

	unlinkat(session->dir, SOCKET_NAME, 0);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(fd, SOMAXCONN) < 0)
		return fail(err, errno, "cannot make the control socket of '%s'", session->name);
	return take_fd(&fd);
}

static int connect_to(const struct session *session, struct error *err)
{
	AUTO_FD int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = address_in(session);

	if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
		return take_fd(&fd);
	if (errno == ENOENT || errno == ECONNREFUSED)
		return refuse(err, ESRCH, "'%s' is not running", session->name);
	return fail(err, errno, "cannot reach '%s'", session->name);
}

/* Returns the connection, or 0 if there is nothing left to ask. */
static int request(const struct session *session, enum packet_type type, struct error *err)
{
	AUTO_FD int connection = connect_to(session, err);
	AUTO(packet) reply = { 0 };
	int r = connection;

	if (r >= 0)
		r = channel_ask(connection, &(struct packet){ .type = type }, &reply, err);
	if (r != -ESRCH && r != -EPIPE)
		return r < 0 ? r : take_fd(&connection);
	error_release(err);
	return 0;
}

int control_join(const struct session *session, struct error *err)
{
	return request(session, PACKET_JOIN, err);
}

int sandbox_pause(struct pause *pause, const struct session *session, struct error *err)
{
	int r = request(session, PACKET_PAUSE, err);

	if (r < 0)
		return wrap(err, "cannot pause '%s'", session->name);
	pause->connection = r;
	return 0;
}

void pause_release(struct pause *pause)
{
	if (pause->connection)
		close(take(&pause->connection));
}

int sandbox_stop(const struct session *session, struct error *err)
{
	int connection = request(session, PACKET_STOP, err);
	socklen_t size = sizeof(struct ucred);
	struct ucred supervisor;

	if (connection <= 0)
		return connection;
	/* One that Ctrl-Z has suspended would hold its claim for ever. */
	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &supervisor, &size) == 0 &&
	    supervisor.pid > 0)
		kill(supervisor.pid, SIGCONT);
	close(connection);
	return 0;
}
