/* What a command gets in its sandbox besides the project: state, tools, variables and a login. */
#pragma once

#include "session/config/profile.h"
#include "session/config/tools.h"
#include "session/ops/workspace.h"

struct mounts;
struct state_policy;

/* An agent whose state the session gets. */
struct agent {
	const struct profile *profile;
	struct state_policy *policy;
	struct strings links; /* the user's own symlinks in its state, as paths there */
};

/* All zeroes is an empty one. */
struct provision {
	struct workspace *workspace;
	const struct strings *command;
	char *home; /* a real path */
	struct tools tools;
	struct profiles profiles;
	LIST(struct agent) agents;
	const struct profile *profile; /* NULL if the command is no agent that we know */
	struct strings env;	       /* NAME=VALUE, once provision_environment() has run */
	int login_lock;		       /* held while the shared login is in use, or 0 */
};

/* Picks the profile. Call it once the flags are in the settings. Borrows both arguments. */
int provision_open(struct provision *provision, struct workspace *workspace,
		   const struct strings *command, struct error *err);
void provision_release(struct provision *provision);

/*
 * Adds the trees that the session lacks: a seeded "home", then agents' state and package caches.
 * The caller holds the project lock, and saves the session afterwards. Mount the trees in the
 * order of their paths, along with what provision_mounts() adds: they lie inside each other.
 */
int provision_trees(struct provision *provision, struct session *session, struct error *err);

/* Appends the trees that a new session would get, without layers. */
void provision_plan(const struct provision *provision, struct trees *trees);

/*
 * Adds --ro and --rw paths, toolchains, the command's program, the login and devices. What the
 * system, `mounts` or the session's trees show already is not added.
 */
int provision_mounts(struct provision *provision, const struct session *session,
		     struct mounts *mounts, struct error *err);

/*
 * Fills `env`, with HOME, PATH and SESSION_NAME too, and says if a login is needed. It may run the
 * user's command to fetch a key, so call it without the project lock and after the gateway's fork.
 */
int provision_environment(struct provision *provision, const struct session *session,
			  struct error *err);

/* After the command has ended: tidies the login, and reports on it. Needs no lock. */
void provision_finish(struct provision *provision, const struct session *session);
