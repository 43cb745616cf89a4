/* The sessions to stop, to wait for or to read the log of. */
#pragma once

#include "session/ops/workspace.h"

struct named_sessions {
	LIST_OF(struct session);
};

/*
 * Opens them all, or the only one if none is named, and unpins the project for a long wait. A
 * session that has gone to the trash comes with only its name and its directory.
 */
int named_sessions_open(struct named_sessions *sessions, struct workspace *workspace,
			const struct strings *names, struct error *err);
/* The same for every session of the project. */
int named_sessions_open_all(struct named_sessions *sessions, struct workspace *workspace,
			    struct error *err);
/* Ends those that run, and waits until they have stopped. */
int named_sessions_stop(const struct named_sessions *sessions, struct error *err);
void named_sessions_release(struct named_sessions *sessions);
