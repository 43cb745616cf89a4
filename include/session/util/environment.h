#pragma once

/*
 * The variables and the PATH of the programs that we start on the host.
 *
 * The user's own often lead into the project: an active virtualenv puts ".venv/bin" on PATH. An
 * agent's files may be there, so once the project is known, none of that is passed on.
 */

#include "session/util/list.h"

/* Where PATH is not set. */
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

/* Call it once, with the project's real path, before there are other threads. */
void environment_exclude(const char *project);
/* That path, or NULL. */
const char *environment_excluded(void);

/*
 * Appends our variables as NAME=VALUE. A search path loses its relative entries, and those that
 * lead into the project. Any other variable that names something in the project is left out.
 */
void host_environment(struct strings *env);
/* Whether that has been called, and so may have left copies of the variables in freed memory. */
bool host_environment_was_copied(void);
/* The value that a variable has there, or NULL. */
char *host_variable(const char *name);

/* Where a program is on that PATH, or NULL. A name with a slash is a path, and is only checked. */
char *host_program(const char *name);

/* Appends the entries of a list such as PATH. An empty one is ".". */
void split_search_path(const char *list, struct strings *dirs);
