/* What a session has done to its own system with `sudo`. None of it is ever committed. */
#pragma once

#include "session/store/session.h"

/* Whether the session, as it is now, has used `sudo`. */
bool session_has_system(const struct session *session);
/* How many files of that system it has added, changed or deleted. */
size_t session_system_changes(const struct session *session);

/*
 * Puts a copy of the upper layer of a system's tree on `stack`. Its whiteouts hide files of the
 * host, which no view has, so they are copied as they are.
 */
int system_copy_upper(struct project *project, const struct tree *tree, struct stack *stack,
		      struct error *err);
/* Gives a new session the system that `earlier` has, if any. The caller saves the session. */
int session_inherit_system(struct session *session, const struct session *earlier,
			   struct error *err);

/*
 * Appends the sorted names of the packages that it has installed and the host lacked, without their
 * dependencies. The agent chose them, but each is a plain word that is safe in a command.
 */
void session_packages(const struct session *session, struct strings *names);
