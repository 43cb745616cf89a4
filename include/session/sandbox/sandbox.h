/*
 * A sandbox, as its supervisor sees it. Its first process, init, builds it, gives up every
 * privilege, and then starts commands on request. It ends with the first command, or with the
 * supervisor.
 */
#pragma once

#include "session/sandbox/mounts.h"

/* What init does about the agent's system calls, besides refusing some. */
enum seccomp_notify {
	NOTIFY_NOTHING,
	NOTIFY_RENAMES, /* makes directories movable */
	NOTIFY_LOOKUPS, /* that too, and notes the paths that were not found */
};

/* What must be known before the session is. */
struct sandbox_options {
	const char *store; /* its real path, which stays hidden */
	bool host_network;
	enum seccomp_notify seccomp_notify;
	bool shared; /* commands that join it are not killed when the first one ends */
};

struct sandbox_plan {
	const char *hostname;
	const struct mounts *mounts; /* besides the system's */
	/* Init takes a copy of each descriptor that is not -1. */
	int gateway;  /* for net_enter() */
	int listener; /* from control_listen() */
	int run_lock;
	const char *project; /* the path that a visitor gets; may be NULL */
};

/* A struct sandbox_plan with these members. Its descriptors are -1 unless they are given. */
#define SANDBOX_PLAN(...) \
	((struct sandbox_plan){ .gateway = -1, .listener = -1, .run_lock = -1, __VA_ARGS__ })

/* While `init` is 0 there is no sandbox, and `channel` is not set. */
struct sandbox {
	pid_t init;
	int channel; /* for the first command */
};

/*
 * Starts init, which makes the namespaces and the system's mounts while the caller goes on. The
 * caller has no other threads.
 */
int sandbox_begin(struct sandbox *sandbox, const struct sandbox_options *options,
		  struct error *err);
/* Has the rest built. If that fails, the first request on the channel tells. */
int sandbox_build(struct sandbox *sandbox, const struct sandbox_plan *plan, struct error *err);
/* Returns once no process but init is left. The unmounting is not waited for. */
void sandbox_release(struct sandbox *sandbox);
