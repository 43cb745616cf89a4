/* Going on in the background, once the start has succeeded. */
#pragma once

#include "session/store/session.h"

/* A detached command's output, in the session's directory. */
#define OUTPUT_LOG "output.log"

struct detachment {
	int parent; /* a pipe, on which it waits */
	int log, null;
	int lock; /* on the log, until we exit */
};

/*
 * Forks. The child gets 0, and goes on with the same streams. The parent gets 1 and the status to
 * exit with, when the child has called detach_finish() or has ended.
 */
int detach_begin(struct detachment *detachment, int *status, struct error *err);
int detach_open_log(struct detachment *detachment, const struct session *session,
		    struct error *err);
/* Lets the parent return. Our own messages go to the log from here on. */
void detach_finish(struct detachment *detachment);

/* After its session has stopped, a detached run may still call hooks and commit. */
bool detach_is_at_work(const struct session *session);
void detach_wait(const struct session *session);

/* Whether that last part failed, which the command's status does not tell. */
void detach_set_failed(const struct session *session, bool failed);
bool detach_has_failed(const struct session *session);
