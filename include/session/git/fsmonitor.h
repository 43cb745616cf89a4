/*
 * Makes git in a session faster than git outside. Whatever changes in the project shows in the
 * session's upper layer, so git's fsmonitor hook need only look there, and git then examines only
 * the paths that the hook names. The hook is our own program, and runs inside the sandbox.
 *
 * The gitdir overlay has the settings and the first index, and mounts_add_fsmonitor() the rest.
 */
#pragma once

#include "session/git/config.h"
#include "session/git/gitdir-overlay.h"
#include "session/git/index.h"

#define FSMONITOR_NAME "session-fsmonitor"
#define FSMONITOR_PROGRAM "/run/session/" FSMONITOR_NAME
#define FSMONITOR_UPPER "/run/session/upper"
/* A record of one row: the project's path, a name for its layers, and the first index's token. */
#define FSMONITOR_FACTS "/run/session/upper.txt"

/*
 * Adds the hook to the config that a session gets, if the repository is large enough to gain.
 * `git_dir` is NULL for any but the project's own repository.
 */
bool fsmonitor_configure(struct git_config *config, const char *git_dir);

/*
 * Appends the extensions FSMN and UNTR to the project's restamped index, so that even the first
 * `git status` reads next to nothing. The first token is the top layer of the frozen files.
 */
void fsmonitor_seed_index(struct index *index, const struct gitdir_overlay *overlay,
			  const struct stack *files, const struct manifest *manifest);
/* Records whether the session has the hook, and for which layers the first token stands. */
void fsmonitor_note(struct session *session, const struct frozen *frozen);
/* Call it last: it looks at the other mounts. */
void mounts_add_fsmonitor(struct mounts *mounts, const struct session *session);

/* The hook. Git runs it in the work tree, with the protocol's version and its last token. */
int fsmonitor_main(int argc, char **argv);
