/* Discarding some paths of a stopped session. The caller holds the project lock. */
#pragma once

#include "session/merge/undo.h"

/* Puts the selected paths back as the merge base has them. Uses up `work`. */
int discard_selected(struct work *work, struct error *err);

/* Merges what such an entry discarded back into its session. Returns 1, or 0 if that is gone. */
int discard_reverse(struct undo *undo, struct project *project, const struct entry *entry,
		    enum resolution resolution, struct error *err);
