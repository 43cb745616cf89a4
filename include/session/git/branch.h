/* Which branch a work tree is on. HEAD is read as a file; only reftables need git to be run. */
#pragma once

#include "session/git/gitdir-overlay.h"

/* Each returns a name such as "main", which the caller frees; or NULL if HEAD is detached. */

/* The one that the project's repository is on in the session. Also NULL outside git. */
char *session_branch(const struct session *session);
/* The one that a repository is on in a stack of the session's, which holds its git directory. */
char *stack_branch(const struct session *session, const struct repo *repo,
		   const struct stack *stack);
char *host_branch(const struct repository *repository);
