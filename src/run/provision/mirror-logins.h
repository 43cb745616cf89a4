/*
 * The logins of package mirrors. A sandbox gets none of them, but the setting 'token' lets its
 * tools use one without reading it. So each login is recorded as missing with such a line, which
 * reads the login from where the user keeps it, and allows only downloads.
 */
#pragma once

#include "session/run/provision.h"

/*
 * Records the logins in the text of a tool's file, which messages call `name`. Appends the lines
 * that have none, or one that no token can stand for, to `rest`.
 */
void mirror_logins_in_file(const struct provision *provision, const char *path, const char *name,
			   const char *text, struct buffer *rest);

/* Records the login in a variable's URL. Returns false if no token can stand for it. */
bool mirror_login_in_variable(const struct provision *provision, const char *name,
			      const char *value);
