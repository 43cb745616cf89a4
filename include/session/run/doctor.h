/* What `doctor` tries out. Each failure names its cause, and has the fix as its hint. */
#pragma once

#include "session/ops/workspace.h"

struct doctor {
	struct workspace *workspace;
	char *scratch; /* a directory in the store, once that is open */
	int dir;
};

struct check {
	const char *name;
	int (*run)(struct doctor *doctor, struct error *err);
	bool needs_sandbox; /* it cannot be tried after the store or a sandbox has failed */
	bool is_foundation; /* it is one of those two */
	bool optional;	    /* sessions work without it */
};

/* In order, and then one with a NULL name. */
extern const struct check checks[];

void doctor_release(struct doctor *doctor);
