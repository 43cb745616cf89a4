/*
 * Running git on a session's git directory, which happens only here, in a sandbox. Even there git
 * sees the base's config and never the agent's, and what it gives back is not believed: refs are
 * only names, and objects are checked on the host.
 */
#pragma once

#include "session/git/refs.h"
#include "session/git/seed.h"

/* One module of a session. */
struct source {
	const struct session *session;
	const struct module *module;
	const struct stack *base;   /* NULL if the agent made the repository */
	const struct stack *pinned; /* the base, under a copy of the session's refs */
	const struct stack *own;    /* for the objects alone */
};

/* Leaves `base` empty if there is none. `own` may be NULL. */
int source_refs(const struct source *source, struct refs *base, struct refs *own,
		struct error *err);
/* Writes a pack of the objects in a range, which is input for `git rev-list --stdin`. */
int source_pack(const struct source *source, const struct buffer *range, int out,
		struct error *err);

/*
 * Runs a script of ours on a module in the session's tree "git", to which no agent has written yet.
 * It finds the directory `dir` of the layer `scratch` at /scratch.
 */
int furnish_git_tree(const struct session *session, const struct module *module, struct id scratch,
		     const char *dir, const char *script, struct error *err);
