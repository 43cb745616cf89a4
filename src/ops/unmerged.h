/* Conflicts that are left to the user, as unmerged entries in git's index. */
#pragma once

#include "session/merge/plan.h"

/*
 * Adds to a journal the base, the project's version and the session's of each conflict between
 * files, as stages 1 to 3 in the index of the path's repository. That is what `git status` and
 * `git mergetool` go by. It does nothing unless `plan->unmerged` is set.
 *
 * Call it once the history is staged: this adds to that record, and shares its locks, its recovery
 * and its undo. The index keeps what it has for a path that git ignores, that is unmerged already,
 * or where the user has staged content that is in no file.
 */
int unmerged_stage(const struct plan *plan, const struct project *project, int journal,
		   struct error *err);
