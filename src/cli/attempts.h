/* `run --count`, which starts several attempts at one task, and --discard-others, which ends them.
 */
#pragma once

#include "cli/command.h"
#include "session/run/request.h"

#define DISCARD_OTHERS_OPTION                                                                     \
	{                                                                                         \
		"discard-others", 0, NULL, "then discard the other attempts of its 'run --count'" \
	}

/*
 * Creates the sessions, and forks a process for each. Those get 0, and a `request` that is for
 * their own session and borrows from `names`. The parent prints the names, and gets 1 and the
 * status to exit with.
 */
int fork_attempts(struct workspace *workspace, const struct arguments *args,
		  struct run_request *request, struct strings *names, int *status,
		  struct error *err);

/*
 * Lists the sessions that --discard-others is for: none without that option. Call it before the
 * commit, which may end the session `name`.
 */
int find_other_attempts(struct workspace *workspace, const struct arguments *args, const char *name,
			struct strings *others, struct error *err);
/* Stops those that run, and discards them all. One `undo` brings them back. */
int discard_other_attempts(struct workspace *workspace, const struct strings *others,
			   struct error *err);
