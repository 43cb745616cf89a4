/* The first process of a sandbox. */
#pragma once

#include "sandbox/namespaces.h"
#include "session/sandbox/sandbox.h"
#include "session/util/placement.h"

/*
 * Builds the sandbox in stages, and then calls init_serve(). If `system` is empty, init fills it
 * with mounts_add_system(). It stays where `placement` has moved it until it has the plan.
 */
_Noreturn void init_main(int supervisor, const struct sandbox_options *options,
			 struct identity user, struct mounts *system,
			 const struct placement *placement);

/* What init needs to answer requests. `listener` and `project` may be -1. */
struct service {
	int supervisor, listener;
	int project; /* its mount, for host views */
	int sudo;    /* the listener of `sudo`, or -1 */
	bool shared;
};

/*
 * Answers the supervisor, and whoever connects to the listener. Returns when the sandbox has
 * ended, and no other process is left in it.
 */
void init_serve(const struct service *service);
