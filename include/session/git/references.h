#pragma once

/* What git on the host runs or obeys. */

#include "session/git/facts.h"

/*
 * Appends the paths in the project that git on the host runs or obeys: core.hooksPath, the targets
 * of hooks that are symlinks, and config files, whether or not they exist yet.
 */
int git_sensitive_paths(struct git_facts *facts, struct strings *paths, struct error *err);
