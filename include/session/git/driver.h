/*
 * Running a custom merge driver. It may be a script of the project, and it reads what an agent
 * wrote, so it runs in a sandbox: with no network, and with nothing to write to but /tmp. It sees
 * the system, a frozen copy of the project, and the files that its own command names.
 */
#pragma once

#include "session/fs/view.h"
#include "session/git/attributes.h"
#include "session/store/project.h"

/* Of each of the three files. They are held in memory. */
#define DRIVER_MAX_SIZE (64 << 20)

struct driver_merge {
	const struct project *project;
	const struct view
		*files;	       /* layers of the store, shown at the project's path; may be empty */
	const char *work_tree; /* the repository's, below the project */
	const char *path;      /* below the work tree */
	const struct merge_rule *rule;
	struct buffer base, ours, theirs;

	struct buffer result; /* what the driver left in place of `ours`, even after a conflict */
	char *complaint;      /* after a conflict: why, as a phrase */
};

/* Whether it does nothing, as the usual driver for merge=ours does. It then need not be run. */
bool driver_keeps_ours(const struct merge_driver *driver);
/* Returns 1 for a conflict, which includes a driver that cannot run in the sandbox. */
int driver_merge_run(struct driver_merge *merge, struct error *err);
void driver_merge_release(struct driver_merge *merge);
