/* Moving a stopped session onto the project as it is now. */
#pragma once

#include "session/history/history.h"
#include "session/merge/plan.h"
#include "session/ops/workspace.h"

struct sync {
	void (*progress)(uint64_t done, uint64_t total); /* set by the caller; may be NULL */

	/* The result. */
	struct frozen frozen; /* the new base, and what was left out of it */
	struct changeset changeset;
	struct changeset unlanded; /* what is new since the work that the new base has, if any */
	struct history history;
	struct plan plan; /* its conflicts are now markers in the session's files */
};

/*
 * `session sync`: takes the checkpoint BEFORE_SYNC, freezes the project, and merges the session's
 * files and git commits onto that new base. After a failure the stored session is unchanged. The
 * caller holds the project lock.
 */
int sync_session(struct sync *sync, struct workspace *workspace, struct session *session,
		 struct error *err);
void sync_release(struct sync *sync);

/* What is left of a sync's conflict in a change of the project, or NULL. */
const char *sync_why_unresolved(const struct session *session, const struct change *change);
/* Stops if a selected change still has a conflict that a sync left in it. */
int sync_check_resolved(const struct changeset *changeset, const struct selection *selection,
			struct error *err);
