/*
 * Discarding whole sessions, or some paths of one. Only stopped sessions can be discarded, and undo
 * reverses every discard but a purge.
 *
 * For whole sessions, call discard_begin(), discard_one() for each of `names`, and
 * discard_finish().
 */
#pragma once

#include "session/ops/undo.h"
#include "session/ops/workspace.h"
#include "session/store/trash.h"

struct discard {
	/* Set by the caller: remove them for good. A commit that ended one cannot be undone then.
	 */
	bool purge;

	struct strings names;	/* what to discard, in order */
	struct strings stopped; /* those of `names` that are not in the trash yet */
	struct trash trash;	/* listed once, so that one undo brings all of them back */
};

/* Takes the project lock, and checks every name. No names means the only session. */
int discard_begin(struct discard *discard, struct workspace *workspace, const struct strings *given,
		  struct error *err);
int discard_one(const struct discard *discard, struct workspace *workspace, const char *name,
		struct error *err);
/* Runs the post-discard hooks. After a purge on a nearly full disk, it frees the space at once. */
int discard_finish(const struct discard *discard, struct workspace *workspace, struct error *err);
void discard_release(struct discard *discard);

/*
 * Puts these absolute paths back as the merge base has them, and adds the number of discarded
 * changes to `count`. The caller holds the project lock.
 */
int discard_paths(struct session *session, const struct settings *settings,
		  const struct strings *paths, size_t *count, struct error *err);
/* Merges what discard_paths() took back into its session. Returns 1, or 0 if that is gone. */
int discard_reverse(struct undo *undo, struct project *project, const struct entry *entry,
		    enum strategy strategy, struct error *err);
