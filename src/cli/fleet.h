/* The sessions that a command names. */
#pragma once

#include "cli/command.h"
#include "session/ops/workspace.h"

struct fleet {
	LIST_OF(struct session);
};

/*
 * Opens them all, or the only one if none is named, and unpins the project for a long wait. One
 * that has gone to the trash comes with only its name and its directory.
 */
int fleet_open(struct fleet *fleet, struct workspace *workspace, const struct arguments *args,
	       struct error *err);
void fleet_release(struct fleet *fleet);
