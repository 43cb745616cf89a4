/* Making the commands in messages work as they are printed. */
#pragma once

#include "session/store/session.h"
#include "session/util/buffer.h"

#include <stdio.h>

struct settings;

/* Call it for each -C on the command line. */
void hints_add_directory(const char *dir);
/* `text`, in which each quoted command of session's or git's has those -C options too. */
ALLOCATOR char *with_directory(const char *text);
/* fprintf(), through with_directory(). */
PRINTF(2, 3) void print_hint(FILE *out, const char *template, ...);

/* The command that gets into a stopped session: "resume" for an agent, and otherwise "exec". */
const char *command_to_enter(const struct session *session, const struct settings *settings);
/* Ends the hint of an ERROR_FIX_INSIDE with that command. Returns the error. */
int hint_at_entering(const struct session *session, const struct settings *settings,
		     struct error *err);
