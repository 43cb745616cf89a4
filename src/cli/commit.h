/* The questions and messages around a commit. The commit itself is in ops/commit.h. */
#pragma once

#include "cli/actions.h"
#include "cli/command.h"

/* Puts -m and --branch into `request`, which borrows `message`. Each -m is a paragraph. */
int commit_parse_landing(const struct arguments *args, struct commit_request *request,
			 struct buffer *message, struct error *err);
/* All of `session commit`, hooks included. On a terminal, the answers add to `request`. */
int commit_requested(struct workspace *workspace, const char *name, struct commit_request *request,
		     const struct plan_options *options, struct error *err);
