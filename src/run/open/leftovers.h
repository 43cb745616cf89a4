/* The edits that a mirror could not copy. None is deleted, and the user is told of each. */
#pragma once

#include "run/open/mirror.h"

/* Says what has gone wrong since the last call. Returns how many changes the session lacks. */
size_t leftovers_report(struct mirror *mirror);
/* Names the conflicts that are left, since a full-screen editor hides what was said meanwhile. */
void leftovers_say_set_aside(const struct mirror *mirror);

/*
 * Removes the mirror and returns `result`, that of the last update. If the session lacks some of
 * its saves, keeps it instead, and fails with their names.
 */
int leftovers_keep(const struct mirror *mirror, int result, struct error *err);
/* The same for each mirror whose "open" was killed. The caller holds the project lock. */
void leftovers_clear_abandoned(const struct session *session);
