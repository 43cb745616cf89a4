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

/* `session commit NAME` and `session discard NAME`. They take the project lock if need be. */
int commit_session(struct workspace *workspace, const char *name, struct error *err);
/* A commit that asks nothing, even on a terminal. */
int commit_unattended(struct workspace *workspace, const char *name, struct error *err);
int discard_session(struct workspace *workspace, const char *name, struct error *err);
int discard_sessions(struct workspace *workspace, const struct strings *names, struct error *err);
/* `session sync NAME`, with no hint if the caller `resumes` it next. The project stays locked. */
int sync_and_report(struct workspace *workspace, const char *name, bool resumes, struct error *err);
/*
 * On a terminal, names the command that continues the session's conversation, if there is one. Call
 * it last: an agent's own last line is a command that would resume it outside the sandbox.
 */
void hint_at_resume(struct workspace *workspace, const char *name);
/* Takes the place of that hint, after a review that left comments. */
void hint_at_resume_with_comments(const char *name, size_t count);
