/*
 * Whether a session's work could be committed to this project. A session runs either way, so the
 * user should hear of an obstacle before an agent has worked, not after. No check changes the
 * project.
 */
#pragma once

#include "session/ops/workspace.h"

/* Fails if the filesystem of the workspace's project lacks RENAME_EXCHANGE, or may lack it. */
int readiness_check_filesystem(const struct workspace *workspace, struct error *err);

/* Tells of each obstacle, but only the first time. The caller holds the project lock. */
void readiness_warn_once(const struct workspace *workspace);
