/* The course of a commit, as the user sees it. */
#pragma once

#include "cli/actions.h"

/* All of `session commit`, hooks included. On a terminal, the answers add to `request`. */
int commit_requested(struct workspace *workspace, const char *name, struct commit_request *request,
		     const struct plan_options *options, struct error *err);

/* Appends a line for each conflict, each after a newline. */
void add_conflict_lines(struct buffer *out, const char *prefix, const struct plan *plan);
