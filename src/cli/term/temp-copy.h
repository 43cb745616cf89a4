/*
 * Copies of an agent's files, for a viewer or an editor on the host. A copy is always a plain file
 * that cannot be executed, under a name that no program looks for, alone in a private directory:
 * opening it runs nothing of the agent's.
 */
#pragma once

#include "session/fs/version.h"

/* The directory, which goes with all that it holds. All zeroes is one that is not made yet. */
struct temp_copy {
	char *path;
	int dir;
};

/*
 * Makes "ROLE-NAME" from the last component of `name`, and appends its path to `paths`. A symlink
 * becomes a file that holds its target, and all else an empty one.
 */
int temp_copy_add(struct temp_copy *temp_copy, const char *role, const char *name,
		  const struct version *version, struct strings *paths, struct error *err);
void temp_copy_release(struct temp_copy *temp_copy);

/* Lets the user edit `text`, from `line` on. Returns 1 if it is edited, 0 if the editor failed. */
int edit_text(struct buffer *text, const char *name, size_t line, struct error *err);
