/* Finding the paths that make the host run code, for when no commit stands in between. */
#pragma once

#include "session/fs/view.h"

struct policy;

/* Relative paths. Nothing below a listed one is listed. */
struct held {
	struct strings paths;
	struct strings by_content; /* held only with some content, as package.json can be */
	struct strings hidden;	   /* by the settings */
};

/* Among a project's files. */
int held_in_project(struct held *held, const struct view *view, const struct policy *policy,
		    struct error *err);
/* In a git directory, and those of its submodules and work trees. */
int held_in_git(struct held *held, int dir, struct error *err);
void held_release(struct held *held);
