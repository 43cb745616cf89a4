/*
 * `run --detach`. We fork first, and the parent stays until the command has started, so that an
 * error in the start reaches the terminal. Call detach_begin(), detach_open_log(), detach_finish().
 *
 * A run on a terminal may go into the background at any time. It cannot fork then, because the
 * sandbox dies with its parent. So it forks first too, with detach_prepare().
 */
#pragma once

#include "session/store/session.h"

/* A detached command's output, in the session's directory. */
#define OUTPUT_LOG "output.log"

struct detachment {
	int parent; /* a pipe, on which the parent waits for the start */
	int log, null;
	int lock; /* on the log, until we exit */
};

#define DETACHMENT_INIT                                         \
	{                                                       \
		.parent = -1, .log = -1, .null = -1, .lock = -1 \
	}

/*
 * Forks. The child gets 0, and goes on with the same streams. The parent gets 1 and the status to
 * exit with, when the child has called detach_finish() or has ended.
 */
int detach_begin(struct detachment *detachment, int *status, struct error *err);
/*
 * The same, but the parent stands in for the child, so that to a shell the two are one job: it
 * passes on signals, and stops when the child does. Killing it kills the child. The child
 * has SIGHUP blocked, so that closing the terminal cuts short neither its start nor its end.
 */
int detach_prepare(struct detachment *detachment, int *status, struct error *err);
/* Has SIGHUP end the child again, when all that is left is to ask the user. */
void detach_heed_hang_up(void);
int detach_open_log(struct detachment *detachment, const struct session *session,
		    struct error *err);
/* For a child that another process has continued: the parent may have stopped with it. */
void detach_continue_parent(const struct detachment *detachment);
/* Has a command read nothing, and write to the log. */
void detach_give_streams(const struct detachment *detachment, int streams[3]);
/* Lets the parent return with `status`. Our own messages go to the log from here on. */
void detach_finish(struct detachment *detachment, int status);

/* After its session has stopped, a detached run may still call hooks and commit. */
bool detach_is_at_work(const struct session *session);
void detach_wait(const struct session *session);

/* Whether the commit or discard after a detached run failed. The command's status does not tell. */
void detach_set_failed(const struct session *session, bool failed);
bool detach_has_failed(const struct session *session);
