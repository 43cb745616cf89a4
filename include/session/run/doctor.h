/* What `doctor` tries out. Each failure names its cause, and has the fix as its hint. */
#pragma once

#include "session/ops/workspace.h"

struct doctor {
	struct workspace *workspace;
	char *scratch; /* a directory in the store, once that is open */
	int dir;
	struct strings findings; /* lines that the last check has for the user, even if it passed */
};

struct check {
	const char *name;
	int (*run)(struct doctor *doctor, struct error *err);
	bool needs_sandbox;  /* skipped once a check with `blocks_sandbox` has failed */
	bool blocks_sandbox; /* if it fails, no sandbox can start */
	bool optional;	     /* sessions work without it */
};

/* In order, and then one with a NULL name. */
extern const struct check checks[];

void doctor_release(struct doctor *doctor);
