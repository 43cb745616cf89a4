/*
 * How a session's files differ from another session's, or from its own at a checkpoint. The result
 * is a changeset that is only for showing: it is not what a commit would apply.
 */
#pragma once

#include "session/merge/changeset.h"

/* From the project as `old` has it to the project as `new` has it. */
int compare_sessions(struct changeset *changeset, const struct session *old, struct session *new,
		     const struct settings *settings, struct error *err);
/* From the checkpoint to the present, in the project and in the agents' state. */
int compare_since(struct changeset *changeset, struct session *session, const char *label,
		  const struct settings *settings, struct error *err);
/* Whether both began with the same project. If not, its own changes are among the differences. */
bool have_same_base(const struct snapshot *a, const struct snapshot *b);
