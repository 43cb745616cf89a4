/*
 * A commit adds the changes that it applied to the session's merge base, as a new layer. The next
 * commit then applies only later changes. The commit's trash entry records the layer, and undo
 * removes the layer again. When many such layers have piled up, a commit squashes them into one.
 */
#pragma once

#include "session/journal/journal.h"
#include "session/merge/changeset.h"

/* Adds the selected changes to the tree's merge base. Call it after steps_add(). */
int merge_base_accept(struct tree_changes *tree, const struct selection *selection,
		      struct journal *journal, struct error *err);

/* journal_save_session() for a commit. It first squashes each merge base that has grown deep. */
int merge_base_save_session(struct journal *journal, const struct session *session,
			    struct error *err);
/* Reverses what the entry's commit did to these merge bases. Returns whether any changed. */
bool merge_bases_revert(struct snapshot *snapshot, const struct entry *entry);
