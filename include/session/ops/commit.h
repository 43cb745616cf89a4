/* A commit: the plans of all a session's trees, applied as one transaction. */
#pragma once

#include "session/history/history.h"
#include "session/merge/plan.h"

struct commit {
	struct changeset *changeset;
	struct selection *selection; /* the changes to apply */
	LIST(struct plan) plans;     /* one for each of the work's trees */
	/* The held paths approved inside git commits. NULL if this is only part of the session. */
	const struct strings *allowed;
	const struct strings *onto; /* the selection's, or NULL */
	struct history history;
	LIST(struct change *)
	kept_out;	     /* of another branch than the user's: saved in git instead */
	const char *stays;   /* after commit_apply(): why the session does, or NULL if it ended */
	struct strings kept; /* after a failure; see steps_revert() */
};

/* Reads the git history, unless that is to stay in the session. May be called again. */
int commit_read_history(struct commit *commit, struct error *err);
/* Plans the selected changes. May be called again. Conflicts are no error here. */
int commit_plan(struct commit *commit, const struct plan_options *options, struct error *err);
size_t commit_conflicts(const struct commit *commit);
/* -ESTALE, with nothing changed, if the project is no longer as planned. */
int commit_apply(struct commit *commit, struct error *err);
void commit_release(struct commit *commit);
