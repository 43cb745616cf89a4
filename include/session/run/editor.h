/* An editor on the host, at work on a session's files. */
#pragma once

#include "session/ops/workspace.h"

/*
 * Runs it with the files' path as its last argument. Returns its status once it, and all that it
 * started, have ended. The session may be started, stopped, synced and committed meanwhile.
 */
int editor_run(struct workspace *workspace, const char *name, const struct strings *command,
	       struct error *err);
