/* Writing into a session's project from the host, whether or not the session runs. */
#pragma once

#include "session/sandbox/host-view.h"

struct saves {
	struct session *session;
	int root;	       /* of the project, with everything below it the agent's */
	int channel;	       /* keeps a running sandbox from ending */
	struct ending earlier; /* of a stopped session, which we leave as we found it */
};

#define SAVES_INIT(session_) ((struct saves){ (session_), .root = -1, .channel = -1 })

/*
 * Hold the project lock until saves_release(). A stopped session counts as running in between, and
 * the lock keeps every command that would mind from seeing that.
 */
int saves_begin(struct saves *saves, const struct host_view *host_view, struct error *err);
void saves_release(struct saves *saves);
