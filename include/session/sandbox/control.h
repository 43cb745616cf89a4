/* Requests to a running session's init, over the socket "control" in the session's directory. */
#pragma once

#include "session/store/session.h"

/* Makes the socket, for a stopped session that the caller is about to claim. */
int control_listen(const struct session *session, struct error *err);
/*
 * Returns a channel for a command or a visit, or 0 if the session has ended or is ending. The
 * session lasts until that channel has been used or closed.
 */
int control_join(const struct session *session, struct error *err);

/*
 * Uses such a channel to open the sandbox's root, as O_PATH. Close that before the channel: it
 * keeps the overlays mounted. All below it is the agent's, and is entered only by tree_open().
 */
int control_open_root(int channel, struct error *err);

/* All zeroes is no pause. */
struct pause {
	int connection;
};

/*
 * Returns once every process of the session stands still. They go on at pause_release(), or when
 * the caller dies. Succeeds at once on a stopped session.
 */
int sandbox_pause(struct pause *pause, const struct session *session, struct error *err);
void pause_release(struct pause *pause);

/* Has every process asked to end, and killed if it lingers. session_wait() tells when. */
int sandbox_stop(const struct session *session, struct error *err);
