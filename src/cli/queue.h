/* The merge queue: testing each merged result, and handing what fails back to the agent. */
#pragma once

#include "cli/command.h"
#include "session/ops/merge-test.h"

/* The code of an error for a commit that stopped on a conflict. */
#define ERROR_CONFLICT EBADE

#define TEST_OPTIONS                                                                     \
	{ "test", 0, "COMMAND", "land only a merged result on which COMMAND succeeds" }, \
	{                                                                                \
		"no-test", 0, NULL, "do not run the command of the setting 'test'"       \
	}

/* Applies those options to the settings. */
int read_test_options(struct workspace *workspace, const struct arguments *args, struct error *err);

/*
 * Call it when a commit of `session` has returned -EINPROGRESS. Runs the test, and returns 0 if the
 * commit can be tried again. If the test fails, it stops, and the agent's next prompt says why.
 */
int run_merge_test(struct merge_test *test, const struct session *session, struct error *err);
/* Takes an earlier failure out of the agent's next prompt. The caller holds the project lock. */
int withdraw_failure(const struct session *session, struct error *err);

typedef int commit_function(struct workspace *workspace, const struct arguments *args,
			    const char *name, struct error *err);
/* Commits the named sessions in turn, and skips each whose commit stops. Returns the status. */
int commit_in_turn(struct workspace *workspace, const struct arguments *args,
		   commit_function *commit_one, struct error *err);
