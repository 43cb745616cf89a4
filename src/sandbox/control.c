#include "session/sandbox/control.h"

#include "session/fs/owner.h"
#include "session/sandbox/channel.h"
#include "session/util/local.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define SOCKET_NAME "control"

int control_listen(const struct session *session, struct error *err)
{
	int fd = local_listen(session->dir, SOCKET_NAME);

	return fd < 0 ? fail(err, -fd, "cannot make the control socket of '%s'", session->name)
		      : fd;
}

static int connect_to(const struct session *session, struct error *err)
{
	int fd = local_connect(session->dir, SOCKET_NAME);

	if (fd == -ENOENT || fd == -ECONNREFUSED)
		return refuse(err, ESRCH, "'%s' is not running", session->name);
	return fd < 0 ? fail(err, -fd, "cannot reach '%s'", session->name) : fd;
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

/* The root is its own parent. Takes `start` over. */
static int climb_to_root(int start)
{
	AUTO_FD int dir = start;

	for (;;) {
		AUTO_FD int parent = as_owner(SYS_openat, dir, (long)"..", O_PATH | O_CLOEXEC);
		struct stat below, above;

		if (parent < 0)
			return parent;
		if (fstat(dir, &below) < 0 || fstat(parent, &above) < 0)
			return or_errno(-1);
		if (below.st_dev == above.st_dev && below.st_ino == above.st_ino)
			return take_fd(&dir);
		swap(&dir, &parent);
	}
}

/* A visitor is given the project, which spares us entering the namespaces. */
int control_open_root(int channel, struct error *err)
{
	AUTO(packet) reply = { 0 };
	int r = channel_ask(channel, &(struct packet){ .type = PACKET_VISIT }, &reply, err);

	if (r < 0)
		return r;
	r = climb_to_root(take(&reply.fds[2]) ?: -1);
	return r < 0 ? fail(err, -r, "cannot open the sandbox's root") : r;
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
