/* The paths and globs that `diff` and `review` take. */
#pragma once

#include "session/history/history.h"
#include "session/ops/workspace.h"

/* Makes the words of a command line absolute. As in git, ":!PATH" leaves that path out. */
void pathspec_parse(const struct workspace *workspace, const struct strings *words,
		    struct strings *given);

/*
 * Fills `paths` with the absolute paths in `given` and with each changed path that one of them
 * matches as a glob. As in git, "*" matches a slash too. Adds a sentence to `unmatched` for each
 * one that selects nothing.
 */
void pathspec_expand(const struct strings *given, const struct changeset *changeset,
		     const struct history *history, struct strings *paths,
		     struct strings *unmatched);
/* After a session was not found: says so if the user meant a path. Returns the error. */
int blame_path(const char *name, struct error *err);
