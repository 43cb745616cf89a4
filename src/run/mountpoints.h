/*
 * To mount on a path that the project lacks, as with "--ro ./data", init creates an empty file or
 * directory there. We remove it after the run, or it would count as the agent's change.
 */
#pragma once

#include "session/sandbox/mounts.h"

/* Lists what init will create, relative to the project. Call it before the mounts are made. */
void mountpoints_find(struct strings *paths, const struct session *session,
		      const struct mounts *mounts);
/* Removes those that are still empty. Call it after the sandbox has ended. */
void mountpoints_remove(const struct strings *paths, const struct session *session);
