/* What becomes of a session when its run has ended. */
#pragma once

#include "session/run/run.h"

enum ending {
	ENDING_ASK, /* on a terminal; elsewhere it is kept */
	ENDING_KEEP,
	ENDING_COMMIT,
	ENDING_DISCARD,
};

/* After launch_end(). `status` is the command's. */
int launch_conclude(struct launch *launch, enum ending ending, int status, struct error *err);
