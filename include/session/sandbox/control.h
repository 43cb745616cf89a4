/* Requests to a running session's init, over the socket "control" in the session's directory. */
#pragma once

#include "session/store/session.h"

/* Makes the socket, for a stopped session that the caller is about to claim. */
int control_listen(const struct session *session, struct error *err);
/*
 * Connects to a running session, to start a command in it or to see its files. Sets `*channel`, to
 * -1 if the session has ended or is ending. The session keeps running until the channel has been
 * used or closed.
 */
int sandbox_join(const struct session *session, int *channel, struct error *err);
/* The same, but it returns the channel, or 0 if there is none. */
int control_join(const struct session *session, struct error *err);

/*
 * Uses such a channel to open the sandbox's root, as O_PATH. Close that before the channel: it
 * keeps the overlays mounted. All below it is the agent's, and is entered only by tree_open().
 */
int control_open_root(int channel, struct error *err);

struct pause {
	int connection; /* to init, which resumes the session when this closes */
};

#define PAUSE_INIT ((struct pause){ .connection = -1 })

/*
 * Returns once every process of the session stands still. They go on at pause_release(), or when
 * the caller dies. Succeeds at once on a stopped session.
 */
int sandbox_pause(struct pause *pause, const struct session *session, struct error *err);
void pause_release(struct pause *pause);

/* Has every process asked to end, and killed if it lingers. session_wait() tells when. */
int sandbox_stop(const struct session *session, struct error *err);
