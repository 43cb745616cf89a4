/* What `list` shows about the sessions of one project. */
#pragma once

#include "session/net/servers.h"
#include "session/ops/summary.h"
#include "session/ops/workspace.h"
#include "session/sandbox/activity.h"
#include "session/sandbox/usage.h"

struct overview_item {
	char *name;
	char *problem; /* why it cannot be read; the rest is then empty */
	struct session session;
	struct summary summary;
	struct activity activity;
	struct usage usage; /* zeroes unless it runs */
	uint64_t size;	    /* of what it does not share with its base */
	struct servers servers;
	struct strings overlaps; /* the sessions that changed a path that this one did */
	bool overlaps_project;
};

struct overview {
	LIST_OF(struct overview_item); /* by name */
};

int overview_load(struct overview *overview, struct project *project,
		  const struct settings *settings, struct error *err);
void overview_release(struct overview *overview);
