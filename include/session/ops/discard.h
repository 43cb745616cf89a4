/* Discarding some paths of a stopped session, or all of it for good, under the project lock. */
#pragma once

#include "session/ops/undo.h"

/* Puts the selected paths back as the merge base has them. Uses up `changeset`. */
int discard_selected(struct changeset *changeset, struct selection *selection, struct error *err);

/*
 * Removes the stopped session of this name, or else the newest in the trash, with the discards of
 * its paths. The commit that ended it, if one did, can no longer be undone.
 */
int discard_purge(struct project *project, const char *name, struct error *err);

/* Merges what discard_selected() took back into its session. Returns 1, or 0 if that is gone. */
int discard_reverse(struct undo *undo, struct project *project, const struct entry *entry,
		    enum strategy strategy, struct error *err);
