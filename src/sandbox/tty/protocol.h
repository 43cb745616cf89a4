/* The messages between `session attach` and a supervisor. */
#pragma once

#include "session/util/local.h"

#include <sys/socket.h>

#define ATTACH_SOCKET "terminal.socket"

enum attach_type {
	ATTACH_HELLO, /* with the terminal, and the detach key as the value */
	ATTACH_RESIZED,
	ATTACH_LEAVE,

	/* From the supervisor. With each of these three, it has let go of the terminal. */
	ATTACH_DETACHED,
	ATTACH_SUSPENDED, /* the value is whether the user typed Ctrl-Z */
	ATTACH_ENDED, /* the value is whether the terminal had stalled, and is still to be reset */

	ATTACH_FULL,
	ATTACH_STATUS,	       /* follows ATTACH_ENDED, with the run's status as the value */
	ATTACH_STATUS_AND_ASK, /* the same, for the client that is to ask the closing question */
};

struct attach_message {
	int terminal; /* or -1 */
	enum attach_type type;
	int value;
};

static inline int attach_send(int link, enum attach_type type, int value, int terminal)
{
	const struct attach_message message = { terminal, type, value };

	return local_send(link, &message, sizeof(message), 1, MSG_DONTWAIT);
}

static inline int attach_receive(int link, struct attach_message *message)
{
	return local_receive(link, message, sizeof(*message), 1);
}

/* The process at the other end, or 0. */
static inline pid_t attach_peer(int link)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;

	return getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}
