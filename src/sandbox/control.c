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

/* Sends one request. Sets `*connection`, to -1 if the session has ended or is ending. */
static int request(const struct session *session, enum packet_type type, int *connection,
		   struct error *err)
{
	AUTO_FD int fd = local_connect(session->dir, SOCKET_NAME);
	AUTO(packet) reply = PACKET();
	int r;

	*connection = -1;
	if (fd == -ENOENT || fd == -ECONNREFUSED)
		return 0;
	if (fd < 0)
		return fail(err, -fd, "cannot reach '%s'", session->name);
	r = channel_ask(fd, &PACKET(.type = type), &reply, err);
	if (r == -EPIPE) {
		error_release(err);
		return 0;
	}
	if (r < 0)
		return r;
	*connection = take_fd(&fd);
	return 0;
}

int sandbox_join(const struct session *session, int *channel, struct error *err)
{
	return request(session, PACKET_JOIN, channel, err);
}

int control_sudo_listener(const struct session *session, struct error *err)
{
	AUTO_FD int channel = local_connect(session->dir, SOCKET_NAME);
	AUTO(packet) reply = PACKET();
	int r;

	if (channel < 0)
		return fail(err, -channel, "cannot reach '%s'", session->name);
	r = channel_ask(channel, &PACKET(.type = PACKET_SUDO_LISTENER), &reply, err);
	return r < 0 ? r : take_fd(&reply.fds[0]);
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

/* Init sends the project for a host view. Climbing from there spares us entering namespaces. */
int control_open_root(int channel, struct error *err)
{
	AUTO(packet) reply = PACKET();
	int r = channel_ask(channel, &PACKET(.type = PACKET_HOST_VIEW), &reply, err);

	if (r < 0)
		return r;
	r = climb_to_root(take_fd(&reply.fds[2]));
	return r < 0 ? fail(err, -r, "cannot open the sandbox's root") : r;
}

int sandbox_pause(struct pause *pause, const struct session *session, struct error *err)
{
	int r = request(session, PACKET_PAUSE, &pause->connection, err);

	if (r < 0)
		return wrap(err, "cannot pause '%s'", session->name);
	return 0;
}

void pause_release(struct pause *pause)
{
	close_fd(&pause->connection);
}

int sandbox_stop(const struct session *session, struct error *err)
{
	AUTO_FD int connection = -1;
	socklen_t size = sizeof(struct ucred);
	struct ucred supervisor;
	int r;

	r = request(session, PACKET_STOP, &connection, err);
	if (r < 0 || connection < 0)
		return r;
	/* A supervisor that Ctrl-Z has suspended would hold the run lock for ever. */
	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &supervisor, &size) == 0 &&
	    supervisor.pid > 0)
		kill(supervisor.pid, SIGCONT);
	return 0;
}
