/* Showing a session's git history. Each prints nothing where there is nothing to say. */
#pragma once

#include "session/history/history.h"

#include <stdio.h>

/* The commits, the notices and a blank line. `git apply` skips them before a patch. */
void show_history(const struct history *history, FILE *out);
/* On stderr, once a commit or a sync has succeeded. */
void report_history(const struct history *history);
