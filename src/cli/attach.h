/* `session attach`, for the commands that do the same. */
#pragma once

#include "cli/command.h"

/*
 * Gives this terminal to a running session. Returns 0 when the user detaches. If the run ends, it
 * asks the closing question, and returns the run's status.
 */
int attach_session(struct workspace *workspace, const char *name, struct error *err);
/* Tells that the session goes on, and how to return to it. */
void say_detached(const char *name);
