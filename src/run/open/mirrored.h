/* One path of a mirror, and copying it either way. */
#pragma once

#include "run/open/mirror.h"
#include "session/fs/view.h"
#include "session/git/object.h"

/* A path in the mirror, or in the session. */
struct side {
	struct version now;
	struct version copied; /* what `now` was when the two sides last agreed */
	bool scanned;
};

struct mirrored {
	char *path;
	struct version lower; /* what a side has if a scan does not come across the path */
	struct side editor, agent;
	struct oid agreed; /* the content when the two sides last agreed; null if unknown */
	bool stale;	   /* must be judged again, though the agent has not changed it */
	bool concealed; /* it is held, and the session has a version that the mirror does not show
			 */
	struct version tried; /* the editor's version at the last push */
	int failure;	      /* why the editor's version is not in the session: -errno, or 0 */
	int reported;	      /* the failure that the user was last told of */
	char *set_aside;      /* where the agent's version went, until the user is told */
};

/* The stacks of one update. */
struct views {
	struct view lower, mirror, base, own;
};

/* Whether they are the same version, by their status. Directories differ only by their modes. */
bool is_unchanged(const struct version *a, const struct version *b);

/* Whether the editor's version is yet to be copied to the session. */
bool needs_push(const struct mirrored *file);
/* The same the other way. A save that has not reached the session is never overwritten. */
bool needs_pull(const struct mirrored *file);

/*
 * Copying takes two passes: first removals, children first, and then the rest, parents first. A
 * path that is done no longer needs copying. `root` is the session's project.
 */
enum pass {
	PASS_REMOVE,
	PASS_WRITE
};

void mirrored_push(struct mirrored *file, enum pass pass, const struct mirror *mirror, int root);
int mirrored_pull(struct mirrored *file, enum pass pass, struct mirror *mirror,
		  const struct views *views);
