/* The questions and messages around a commit. The commit itself is in ops/commit.h. */
#pragma once

#include "cli/actions.h"
#include "cli/command.h"
#include "session/ops/merge-test.h"

/* Puts -m and --branch into `request`, which borrows `message`. Each -m is a paragraph. */
int commit_parse_landing(const struct arguments *args, struct commit_request *request,
			 struct buffer *message, struct error *err);
/*
 * Commits the selected changes, and says what is left. The caller has run the pre-commit hook,
 * and holds the project lock, which this gives up. `allowed` has the held paths that the user
 * approves inside git commits; NULL leaves the git history in the session. After -EINPROGRESS,
 * call run_merge_test() and then this again.
 */
int commit_reviewed(struct workspace *workspace, struct changeset *changeset,
		    struct selection *selection, const struct strings *allowed,
		    struct merge_test *test, struct error *err);
/* All of `session commit`, hooks included. On a terminal, the answers add to `request`. */
int commit_requested(struct workspace *workspace, const char *name, struct commit_request *request,
		     const struct plan_options *options, struct error *err);
