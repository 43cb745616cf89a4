/*
 * A commit puts what it accepted on top of a session's merge base, as a layer, so that the next
 * commit brings only what came since. Its entry records the layer, and undo takes it off again.
 * So that no stack grows without end, a commit now and then squashes those layers into one.
 */
#pragma once

#include "session/journal/journal.h"
#include "session/merge/changeset.h"

/* Adds the selected changes to the tree's merge base. Call it after steps_add(). */
int merge_base_accept(struct tree_changes *tree, const struct selection *selection,
		      struct journal *journal, struct error *err);
/* Squashes each merge base that has grown deep, and records that in `entry`. */
int merge_bases_squash(struct snapshot *snapshot, struct project *project, struct entry *entry,
		       struct error *err);
/* journal_save_session() for a commit. It first squashes each merge base that has grown deep. */
int merge_base_save_session(struct journal *journal, const struct session *session,
			    struct error *err);
/* Reverses what the entry's commit did to these merge bases. Returns whether any changed. */
bool merge_bases_revert(struct snapshot *snapshot, const struct entry *entry);
