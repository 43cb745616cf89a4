/* What becomes of a session when its run has ended. */
#pragma once

#include "session/run/run.h"

enum exit_action {
	EXIT_ACTION_ASK, /* on a terminal; elsewhere it is kept */
	EXIT_ACTION_KEEP,
	EXIT_ACTION_COMMIT,
	EXIT_ACTION_DISCARD,
};

/* Call it after run_end(). `status` is the command's.  */
int run_conclude(struct run *run, enum exit_action exit_action, int status, struct error *err);
/* The closing question, for an attached terminal to which run_conclude() has left it. */
int ask_what_to_do(struct workspace *workspace, struct session *session, struct error *err);
