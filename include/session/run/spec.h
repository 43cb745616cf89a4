/*
 * What a sandbox gets: its trees, network, mounts and environment.
 *
 * Building a spec reads the settings, the host and the session, and changes none of them. A run
 * builds the parts in the order below, and acts on each as soon as it has it: the mounts name
 * the layers of the trees, so the trees must exist by then. `session config` builds them all for a
 * session that is never created, and prints them.
 */
#pragma once

#include "session/net/gateway.h"
#include "session/run/direct.h"
#include "session/run/provision.h"

/* All zeroes is an empty spec. */
struct run_spec {
	struct trees trees; /* the session's own, then those that it lacks, without layers */
	enum net_mode net;
	struct gateway_plan gateway; /* used if `net` is NET_PUBLIC or NET_ALLOW */
	struct mounts mounts;	     /* besides those of mounts_add_system() */
	struct direct direct;	     /* the paths that the mounts of a direct session protect */
	struct strings env;	     /* NAME=VALUE, without the keys of provision_fetch_keys() */
};

/* The session's trees, and any that it lacks of these: the home, agents' state, package caches. */
void run_spec_add_trees(struct run_spec *spec, const struct provision *provision,
			const struct session *session);

/* The hosts and ports that the settings, the profile and `session allow` have opened. */
int run_spec_add_network(struct run_spec *spec, const struct provision *provision,
			 const struct session *session, struct error *err);

/*
 * If the user came to the project through a symlink, that path and $PWD. Call it before the other
 * mounts are added, since their paths may lead through this one.
 */
void run_spec_add_logical_path(struct run_spec *spec, const struct provision *provision,
			       const struct session *session);

/*
 * The session's trees, git's objects, --ro and --rw paths, toolchains, the command's program,
 * devices and the shared login. A path that the sandbox has already gets no second mount.
 */
int run_spec_add_mounts(struct run_spec *spec, const struct provision *provision,
			const struct session *session, struct error *err);

/*
 * HOME, PATH, SESSION_NAME, and the variables that a tool, the profile or the settings name.
 * `has_login` tells whether the sandbox has the shared login of the command's profile.
 */
void run_spec_add_environment(struct run_spec *spec, const struct provision *provision,
			      const struct session *session, bool has_login);

/*
 * The files that tell agents where they are, and what to ask the user for. Call it last, when all
 * that is missing (missing.h) is known.
 */
void run_spec_add_instructions(struct run_spec *spec, const struct provision *provision,
			       const struct session *session);

/* All that follows the network, in that order, for a sandbox that is yet to be built. */
int run_spec_add_contents(struct run_spec *spec, const struct provision *provision,
			  const struct session *session, struct error *err);

/*
 * All parts for a new session, and the system's mounts too. Needs no store. It lacks only the
 * mounts that a freeze discovers: the objects of nested repositories, and git's alternates.
 */
int run_spec_preview(struct run_spec *spec, const struct provision *provision, struct error *err);

void run_spec_release(struct run_spec *spec);
