/* The questions and messages around a commit. The commit itself is in ops/commit.h. */
#pragma once

#include "cli/actions.h"

/* All of `session commit`, hooks included. On a terminal, the answers add to `request`. */
int commit_requested(struct workspace *workspace, const char *name, struct commit_request *request,
		     const struct plan_options *options, struct error *err);
