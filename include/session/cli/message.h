/* Messages for people, on stderr. Whatever a terminal would obey is escaped. */
#pragma once

#include "session/util/error.h"

/* "session: ..." */
PRINTF(1, 2) void say(const char *template, ...);
/* "hint: ..." */
PRINTF(1, 2) void say_hint(const char *template, ...);
void say_error(const struct error *err);
