/* Requests to a running session's init, over the socket "control" in the session's directory. */
#pragma once

#include "session/store/session.h"

/* Creates the socket. Call it for a stopped session, just before taking its run lock. */
int control_listen(const struct session *session, struct error *err);
/*
 * Connects to a running session, to start a command in it or to see its files. Sets `*channel`, to
 * -1 if the session has ended or is ending. The session keeps running until the channel has been
 * used or closed.
 */
int sandbox_join(const struct session *session, int *channel, struct error *err);

/*
 * Opens the root of a joined sandbox, as O_PATH. Close the root before the channel, because it
 * keeps the overlays mounted. The agent controls everything below it, so enter it only with
 * tree_open().
 */
int control_open_root(int channel, struct error *err);

/* Takes the listener of the sandbox's `sudo` (sudo.h) from init, which has it only once. */
int control_sudo_listener(const struct session *session, struct error *err);

struct pause {
	int connection; /* to init, which resumes the session when this closes */
};

#define PAUSE_INIT ((struct pause){ .connection = -1 })

/*
 * Stops every process of the session, and returns once none is running. They resume at
 * pause_release(), or when the caller dies. Does nothing if the session is not running.
 */
int sandbox_pause(struct pause *pause, const struct session *session, struct error *err);
void pause_release(struct pause *pause);

/* Sends every process SIGTERM, and SIGKILL five seconds later. Use session_wait() to wait. */
int sandbox_stop(const struct session *session, struct error *err);
