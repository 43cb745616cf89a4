/* The commands that `run` and `review` offer when they end. They print their outcome. */
#pragma once

#include "session/merge/plan.h"
#include "session/ops/outside.h"
#include "session/ops/workspace.h"

#include <stdio.h>

/* The list that `status` shows. */
int show_status(struct changeset *changeset, FILE *out, struct error *err);
/* The headline after a run, as `status` has it. It reads the git history only for worktrees. */
ALLOCATOR char *summarize_with_outside(struct changeset *changeset, const struct outside *outside);

/*
 * Commits the selected changes, and says what is left. The caller has run the pre-commit hook,
 * and holds the project lock, which this gives up. `allowed` has the held paths that the user
 * approves inside git commits; NULL leaves the git history in the session.
 */
int commit_selected(struct workspace *workspace, struct changeset *changeset,
		    struct selection *selection, const struct strings *allowed,
		    const struct plan_options *options, struct error *err);
/* `session commit NAME` and `session discard NAME`. They take the project lock if need be. */
int commit_session(struct workspace *workspace, const char *name, struct error *err);
/* A commit that asks nothing, even on a terminal. */
int commit_unattended(struct workspace *workspace, const char *name, struct error *err);
int discard_session(struct workspace *workspace, const char *name, struct error *err);
int discard_sessions(struct workspace *workspace, const struct strings *names, struct error *err);
/* `session sync NAME`. The project stays locked. */
int sync_and_report(struct workspace *workspace, const char *name, struct error *err);
/*
 * On a terminal, names the command that continues the session's conversation, if there is one. Call
 * it last: an agent's own last line is a command that would resume it outside the sandbox.
 */
void hint_at_resume(struct workspace *workspace, const char *name);
