/* Putting a session into a sandbox, for run, exec, open and trace. */
#pragma once

#include "cli/command.h"
#include "session/run/direct.h"
#include "session/run/network.h"
#include "session/run/provision.h"
#include "session/sandbox/job.h"
#include "session/sandbox/sandbox.h"

enum launch_mode {
	LAUNCH_RUN,   /* starts or resumes a session, which remembers the command and the flags */
	LAUNCH_GUEST, /* enters one that exists, running or not, confined as its last run was */
};

struct launch {
	/* The caller sets these, and leaves zeroes in the rest. */
	struct workspace *workspace;
	enum launch_mode mode;
	const char *name; /* may be NULL */
	const struct arguments *args;
	const struct strings *command;
	bool direct, detached, traced;

	struct session session;
	bool fresh; /* the session is new */
	int earlier_status;
	struct provision provision;
	struct network network;
	struct sandbox sandbox; /* none if the session was running already */
	struct direct held;
	struct strings points; /* in the project, made only to be mounted on */
	int channel;
	struct job job;
};

/* The options that confine, for a command's table. */
#define CONFINEMENT_OPTIONS                                                                  \
	{ "profile", 0, "PROFILE", "treat the command as this agent" },                      \
		{ "ro", 0, "PATH", "show a path of the host, read-only" },                   \
		{ "rw", 0, "PATH", "let the command change a path of the host directly" },   \
		{ "env", 0, "NAME[=VALUE]", "pass or set a variable" },                      \
		{ "net", 0, "public|allow|none|host", "what the network reaches" },          \
		{ "allow-host", 0, "HOST", "let it reach this host" },                       \
		{ "host-port", 0, "PORT", "let it reach this port of the host's loopback" }, \
	{                                                                                    \
		"publish", 0, "PORT", "serve its port at the same number on 127.0.0.1"       \
	}

/* Leaves `channel` ready for a request, and the project unlocked and unpinned. */
int launch_begin(struct launch *launch, struct error *err);
/* Runs the command on our own streams, unless `job` has others, and returns its status. */
int launch_command(struct launch *launch, struct error *err);
/*
 * Ends the sandbox, if it is ours, and records the status of a run. A new session in which no
 * command started is removed.
 */
void launch_end(struct launch *launch, int status);
/* Removes the stopped session for good, unless someone has resumed it. */
int launch_purge(struct launch *launch, struct error *err);
void launch_release(struct launch *launch);

/* Prints an error that has a command's status, 126 or 127, and returns that; else `result`. */
int launch_status(int result, struct error *err);

/* Puts the flags into the settings: those that the session remembers, if any, and then ours. */
int launch_apply_flags(struct launch *launch, struct error *err);
void launch_remember_flags(struct launch *launch);

/* Before the mounts are made, and after the sandbox has ended. */
void launch_note_points(struct launch *launch, const struct mounts *mounts);
void launch_clear_points(struct launch *launch);
