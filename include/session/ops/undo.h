/*
 * Reversing commits and discards, from their entries in the trash. An undo is a merge, so it keeps
 * later edits or stops on a conflict with them. The caller holds the project lock.
 */
#pragma once

#include "session/journal/journal.h"
#include "session/merge/plan.h"

struct undo {
	enum action action; /* what was reversed */
	char *session;	    /* under its present name */
	bool returned;	    /* it is back from the trash */
	bool shed;	    /* without files that can be rebuilt */
	bool has_more;	    /* the same discard took another session, which is next */
	struct plan plan;   /* of the project, for its conflicts */
	/* Paths in an agent's state that have changed since the commit, and stay as they are. */
	struct strings left;
	struct strings kept; /* after a failure; see steps_revert() */
};

/*
 * Reverses the newest entry of the trash, or the newest of the session `name` if that is not NULL.
 * With STRATEGY_STOP, a conflict is a stop().
 */
int undo_last(struct undo *undo, struct project *project, const char *name, enum strategy strategy,
	      struct error *err);
/*
 * Brings back a session that a commit sent to the trash with changes left out, as if it had
 * stayed. The commit stands, and can still be undone. A NULL name means the newest entry. Sets
 * `session`, `returned` and `shed`. Returns 1, or 0 if the trash has no such session.
 */
int undo_reopen(struct undo *undo, struct project *project, const char *name, struct error *err);
void undo_release(struct undo *undo);
