/* What a session has done to its own system with `sudo`. None of it is ever committed. */
#pragma once

#include "session/store/session.h"

/* Whether the session, as it is now, has used `sudo`. */
bool session_has_system(const struct session *session);

/*
 * Appends the sorted names of the packages that it has installed and the host lacked, without their
 * dependencies. The agent chose them, but each is a plain word that is safe in a command.
 */
void session_packages(const struct session *session, struct strings *names);
