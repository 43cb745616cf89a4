/* The cells that `list` and `top` have in common. */
#pragma once

#include "session/ops/summary.h"
#include "session/sandbox/activity.h"
#include "session/sandbox/usage.h"

/* "working", "waiting", "done", "failed", "stopped" or "paused". */
const char *show_activity(const struct activity *activity, const struct usage *usage);
/* "+12 -3", or "" if no line changed. */
ALLOCATOR char *show_lines(const struct summary *summary);
/* "150%", or "" if that is not known. */
ALLOCATOR char *show_cpu(const struct usage *usage);
/* The session's command, as a shell would read it. */
ALLOCATOR char *show_command(const struct session *session);
/* The task on one line, or else the command. It is safe for a terminal. */
ALLOCATOR char *show_task(const struct session *session, const struct summary *summary);
