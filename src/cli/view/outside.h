/* Naming a session's files outside the project (see ops/outside.h), and how to fetch them. */
#pragma once

#include "session/ops/outside.h"
#include "session/ops/workspace.h"

#include <stdio.h>

/* For people, who should still be shown the project's changes if these cannot be listed. */
void outside_list_or_warn(struct outside *outside, const struct changeset *changeset);

/* The first rows, if any, under a heading with a command that fetches one. */
void outside_print(const struct outside *outside, const struct changeset *changeset, FILE *out);
/* Lists and prints. */
void show_outside(const struct changeset *changeset, FILE *out);
/* Before a discard, names these files and the worktrees. Says nothing if they cannot be read. */
void say_what_goes(struct workspace *workspace, const char *name);

/* Adds "NAME:PATH" as a shell would read it back. */
void buffer_add_session_path(struct buffer *out, const char *name, const char *path);
