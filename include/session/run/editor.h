/* An editor on the host, at work on a session's files. */
#pragma once

#include "session/run/run.h"

/*
 * Runs it on the session behind `run->channel`, with the files' path as its last argument.
 * Returns its status once it, and all that it started, have ended.
 */
int editor_run(struct run *run, const struct strings *command, struct error *err);
