/* What becomes of a session when its run has ended. */
#pragma once

#include "session/run/run.h"

enum exit_action {
	EXIT_ACTION_ASK, /* on a terminal; elsewhere it is kept */
	EXIT_ACTION_KEEP,
	EXIT_ACTION_COMMIT,
	EXIT_ACTION_DISCARD,
};

/* After launch_end(). `status` is the command's. */
int launch_conclude(struct launch *launch, enum exit_action exit_action, int status,
		    struct error *err);
