/* Discarding part of a session, and reversing commits and discards. All need the project lock. */
#pragma once

#include "session/merge/journal.h"
#include "session/merge/plan.h"

/* Puts the selected paths of a stopped session back as its merge base has them. Uses up `work`. */
int discard_selected(struct work *work, struct error *err);

struct undo {
	enum action action; /* what was reversed */
	char *session;	    /* under its present name */
	bool returned;	    /* it is back from the trash */
	struct plan plan;   /* of the project, for its conflicts */
	struct strings
		left; /* paths in agents' state that had changed since, and stay as they are */
	struct strings kept; /* after a failure; see steps_revert() */
};

/* Reverses the newest entry of the trash. With RESOLVE_STOP, a conflict is a stop(). */
int undo_last(struct undo *undo, struct project *project, enum resolution resolution,
	      struct error *err);
void undo_release(struct undo *undo);
