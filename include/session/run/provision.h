/*
 * What the host has to offer a command besides the project: the user's tools, the agents' state
 * and their keys. provision_open() finds these, and a spec (spec.h) is built from them.
 */
#pragma once

#include "session/config/profile.h"
#include "session/config/tools.h"
#include "session/ops/workspace.h"
#include "session/run/missing.h"

struct state_policy;

/* An agent whose state directory the session gets. */
struct agent {
	const struct profile *profile;
	struct state_policy *policy;
	struct strings links; /* the user's own symlinks in that directory, relative to it */
};

/* All zeroes is an empty one. */
/* A package manager's settings file, such as ~/.npmrc. */
struct conf {
	const char *path;
	struct buffer copy; /* without its secrets */
	bool lacks_some;
};

struct provision {
	struct workspace *workspace;
	const struct strings *command;
	char *home;  /* a real path */
	char *store; /* a real path, if the store exists */
	struct tools tools;
	LIST(struct conf) confs; /* of those tools */
	struct profiles profiles;
	LIST(struct agent) agents;
	const struct profile *profile; /* NULL if the command is no agent that we know */
	struct missing *missing;       /* grows even while the rest is const */
};

/*
 * Picks the command's profile, so call it once the flags are in the settings. Borrows both
 * arguments, changes nothing, and needs only workspace_find().
 */
int provision_open(struct provision *provision, struct workspace *workspace,
		   const struct strings *command, struct error *err);
void provision_release(struct provision *provision);

/*
 * Creates those of a spec's `trees` that the session lacks, and copies the user's dotfiles into
 * them. The caller holds the project lock, and saves the session afterwards.
 */
int provision_create_trees(const struct provision *provision, const struct trees *trees,
			   struct session *session, struct error *err);

/*
 * Adds the variables of the settings 'env-file' and 'env-command' to `env`. This runs the user's
 * commands and reads keys, so call it without the project lock, and after the gateway's fork.
 */
int provision_fetch_keys(const struct provision *provision, struct strings *env, struct error *err);
