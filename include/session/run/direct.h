/* `run --direct`: the real project, writable but for the paths that make the host run code. */
#pragma once

#include "session/ops/workspace.h"
#include "session/sandbox/mounts.h"

struct policy;

struct direct {
	struct policy *policy;
	struct strings held;	   /* absolute paths, as they were at the start */
	struct strings by_content; /* these stay writable, and are named if they change */
	struct strings hidden;
	int64_t began;
};

/* Adds the real project, writable, and over it a read-only mount for each held path. */
int direct_mounts(struct direct *direct, struct workspace *workspace, struct mounts *mounts,
		  struct error *err);
/* Names the held paths that have appeared or changed during the run. */
void direct_report(const struct direct *direct, const struct workspace *workspace);
void direct_release(struct direct *direct);
