/* Requests to a running session's init, over the socket "control" in the session's directory. */
#pragma once

#include "session/store/session.h"

/* Makes the socket, for a session that the caller has claimed under the project lock. */
int control_listen(const struct session *session, struct error *err);
/* Returns a connection, or -ESRCH if the session does not run, or has ended meanwhile. */
int control_connect(const struct session *session, struct error *err);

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
