/* From a command's arguments to a request for a run. */
#pragma once

#include "cli/command.h"
#include "session/run/request.h"

/* The options that run_requested() reads. */
#define RUN_OPTIONS                                                                       \
	{ "detach", 'd', NULL, "print the session's name, and go on in the background" }, \
		{ "terminal", 't', NULL, "with -d, give it a terminal to attach to" },    \
		{ "commit", 0, NULL, "commit at the end, if the command succeeds" },      \
		{ "rm", 0, NULL, "discard at the end" },                                  \
		{ "keep", 0, NULL, "keep the session without asking" },                   \
	{                                                                                 \
		"timeout", 0, "TIME", "stop it after this long, with status 124"          \
	}

/* The options that become a request's flags, for a command's table. */
#define CONFINEMENT_OPTIONS                                                                  \
	{ "profile", 0, "PROFILE", "treat the command as this agent" },                      \
		{ "ro", 0, "PATH", "show a path of the host, read-only" },                   \
		{ "rw", 0, "PATH", "let the command change a path of the host directly" },   \
		{ "env", 0, "NAME[=VALUE]", "pass or set a variable" },                      \
		{ "keys", 0, "outside|inside", "whether the agent can read its keys" },      \
		{ "mcp", 0, "SERVER", "give this MCP server its secrets" },                  \
		{ "memory", 0, "SIZE", "limit its memory" },                                 \
		{ "cpus", 0, "N", "limit it to the time of N processors" },                  \
		{ "pids", 0, "N", "limit its processes and threads" },                       \
		{ "disk", 0, "SIZE", "pause it once it has written this much" },             \
		{ "net", 0, "public|allow|none|host", "what the network reaches" },          \
		{ "allow-host", 0, "HOST", "let it reach this host" },                       \
		{ "host-port", 0, "PORT", "let it reach this port of the host's loopback" }, \
	{                                                                                    \
		"publish", 0, "PORT", "serve its port at the same number on 127.0.0.1"       \
	}

/* Borrows from `args`. The request's command is their trailing words. */
struct run_request run_request_from(const struct arguments *args, enum run_mode mode,
				    const char *name);
/* Does a main run from start to end, as RUN_OPTIONS say. Returns the exit status. */
int run_requested(struct workspace *workspace, const struct arguments *args,
		  struct run_request *request, struct error *err);
/* The command for a request that names none. */
const char *users_shell(void);
