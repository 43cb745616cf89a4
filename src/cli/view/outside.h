/* Naming a session's files outside the project (see merge/outside.h), and how to fetch them. */
#pragma once

#include "session/ops/workspace.h"

#include <stdio.h>

/* One file, or a directory that stands for many. */
struct outside_row {
	char *path;  /* like "~/report.md", with "/" after a directory */
	mode_t mode; /* 0 for a directory */
	size_t files;
};

struct outside {
	LIST_OF(struct outside_row);
};

/* Those of the session that `changeset` is of. */
int outside_list(struct outside *outside, const struct changeset *changeset, struct error *err);
/* For people, who should still be shown the project's changes if these cannot be listed. */
void outside_list_or_warn(struct outside *outside, const struct changeset *changeset);
void outside_release(struct outside *outside);

/* summarize_changeset(), with a count of these. */
ALLOCATOR char *summarize_with_outside(const struct changeset *changeset,
				       const struct outside *outside);
/* The first rows, if any, under a heading with a command that fetches one. */
void outside_print(const struct outside *outside, const struct changeset *changeset, FILE *out);
/* Lists and prints. */
void show_outside(const struct changeset *changeset, FILE *out);
/* Names them, for a session that is about to be discarded. Says nothing if it cannot be read. */
void say_outside_goes(struct workspace *workspace, const char *name);

/* A real path, with "~" for the home. */
ALLOCATOR char *path_with_tilde(const char *path);
/* Adds "NAME:PATH" as a shell would read it back. */
void buffer_add_session_path(struct buffer *out, const char *name, const char *path);
