#pragma once

/*
 * The paths of a project that are held because something on the host names them: git's config, an
 * agent's settings, ours, a variable, a dotfile, or a held file of the project itself.
 *
 * Finding them takes a walk through the whole project, so the store remembers the result. That
 * serves the commands that only show a session. Whatever lets an agent's files reach the host calls
 * named_refresh() first, and so goes by the host as it is now.
 */

#include "session/config/policy.h"
#include "session/diff/changes.h"
#include "session/git/queries.h"

#define IN_REPOSITORY "it is part of a repository, whose hooks and settings run code"

/* The policy of the settings, with those paths held. Sets `policy` even after a failure. */
int project_policy(struct policy **policy, struct git_queries *git, const struct settings *settings,
		   struct error *err);

void named_refresh(void);

/*
 * Holds what the session's own versions of held files name. Those versions can reach the host by a
 * yes, or as the files of another branch that the session has switched to.
 */
void hold_named_by_changes(struct policy *policy, const struct changes *changes,
			   const struct project *project);

/* For named.c. The commands of "web/.husky/pre-commit" run in "web". */
ALLOCATOR char *directory_of_commands(const char *root, const char *whole);
/* The search itself. */
int named_find(struct references *references, const struct policy *policy, struct git_queries *git,
	       const struct settings *settings, struct error *err);
/* The commands and variables that the search starts from, as a record. */
void named_describe_start(const struct settings *settings, struct buffer *out);
