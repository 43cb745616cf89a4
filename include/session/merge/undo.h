/* Reversing commits and discards. The caller holds the project lock. */
#pragma once

#include "session/merge/journal.h"
#include "session/merge/plan.h"

struct undo {
	enum action action; /* what was reversed */
	char *session;	    /* under its present name */
	bool returned;	    /* it is back from the trash */
	struct plan plan;   /* of the project, for its conflicts */
	struct strings
		left; /* paths in agents' state that had changed since, and stay as they are */
	struct strings kept; /* after a failure; see steps_revert() */
};

/*
 * Reverses the newest entry of the trash, or the newest discard of the whole session `name` if that
 * is not NULL. With RESOLVE_STOP, a conflict is a stop().
 */
int undo_last(struct undo *undo, struct project *project, const char *name,
	      enum resolution resolution, struct error *err);
void undo_release(struct undo *undo);
