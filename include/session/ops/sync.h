/* Moving a stopped session onto the project as it is now. */
#pragma once

#include "session/merge/plan.h"

/*
 * Makes `base` the project tree's merge base, under a fresh upper layer that has the session's
 * changes merged onto it. `plan` gets the conflicts, which become markers. Saves nothing.
 */
int sync_project_tree(struct plan *plan, struct changeset *changeset, const struct stack *base,
		      struct error *err);

/* Stops if a selected change still has a conflict that a sync left in it. */
int sync_check_resolved(const struct changeset *changeset, const struct selection *selection,
			struct error *err);
