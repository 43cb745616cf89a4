/* Going through a session's changes with the user, and committing those that they accept. */
#pragma once

#include "session/ops/workspace.h"

/*
 * `session review NAME`. Takes the project lock only for the commit. Returns 0 also when the user
 * accepts nothing or only a part: session_exists() tells whether anything is left.
 */
int review_session(struct workspace *workspace, const char *name, struct error *err);
/* The same for the changes that these absolute paths or globs match. None means all. */
int review_paths(struct workspace *workspace, const char *name, const struct strings *paths,
		 struct error *err);
