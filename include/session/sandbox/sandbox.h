/*
 * The sandbox: a set of namespaces in which commands see only the mounts that the caller lists.
 *
 * The calling process is the supervisor. It forks init, the sandbox's pid 1, which builds the root
 * filesystem, drops every privilege, checks its own confinement, and only then starts commands. The
 * sandbox ends when its first command ends or when the supervisor dies, and no process in it
 * survives that.
 *
 * The order of calls:
 *   sandbox_begin()    forks init, which mounts the system's directories in the background
 *   sandbox_build()    sends init the rest of the mounts (mounts.h)
 *   job_run()          runs a command on `sandbox.channel` and relays its streams (job.h)
 *   sandbox_release()  ends the sandbox
 *
 * oneshot.h does all four for a helper program. Other processes reach a running sandbox through
 * control.h.
 */
#pragma once

#include "session/sandbox/calls.h"
#include "session/sandbox/mounts.h"
#include "session/sandbox/watch.h"

/* What init needs from the start, before the session has been created. */
struct sandbox_options {
	const char *store; /* its real path, which stays hidden */
	bool host_network;
	enum seccomp_notify seccomp_notify;
	const struct watch_options *watch; /* if not NULL, init waits for watch_begin() */
	bool sudo;			   /* it has the program `sudo`; see sudo.h */
	bool shared; /* commands that join it are not killed when the first one ends */
	/* Init is a fork, and erases these from its memory, unless it needs the text. May be NULL.
	 */
	const struct strings *secrets;
};

struct sandbox_plan {
	const char *hostname;
	const struct mounts *mounts; /* besides the system's */
	/* Init takes a copy of each descriptor that is not -1. */
	int gateway;  /* for net_enter() */
	int listener; /* from control_listen() */
	int run_lock;
	const char *project; /* the path that a host view shows; may be NULL */
	/* Init looks up the project's names in advance, in a thread that the limit 'pids' counts.
	 */
	bool warm_up;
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
/* Does not wait. If init cannot build the sandbox, the next request on the channel fails. */
int sandbox_build(struct sandbox *sandbox, const struct sandbox_plan *plan, struct error *err);
/* Returns once no process but init is left. The unmounting is not waited for. */
void sandbox_release(struct sandbox *sandbox);
