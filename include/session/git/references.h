#pragma once

/* What git on the host runs or obeys. */

#include "session/config/references.h"
#include "session/store/project.h"

/*
 * Adds a repository's hooks, its config files of every level, and what those name. Git runs its
 * commands in `cwd`: the work tree, or a bare repository's own directory.
 */
int git_add_references(struct references *references, const struct project *project,
		       const char *git_dir, const char *common_dir, const char *cwd,
		       struct error *err);
