/* A session's changes as a patch. */
#pragma once

#include "session/cli/context.h"

/* `session diff NAME`. The pager has ended by the time it returns. */
int diff_session(struct context *context, const char *name, struct error *err);
