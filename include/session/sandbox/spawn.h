/*
 * Starting a command in a sandbox. Init forks a job leader for each command. Like a shell, the job
 * leader leads the command's terminal session, passes on signals, and reports when the command is
 * suspended.
 */
#pragma once

#include "session/sandbox/channel.h"

#define EXIT_TIMEOUT 124
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct spawn {
	const char *const *argv, *const *env;
	const char *cwd;
	/* Passed on as they are, with -1 for /dev/null. A pty becomes the controlling one. */
	int streams[3];
	bool foreground;  /* it has that terminal from the start, not only once it asks */
	uint64_t timeout; /* in milliseconds, after which the sandbox is stopped; 0 for none */
};

/* Returns the master of a new pty, which is the sandbox's own and so has a name there. */
int spawn_terminal(int channel, struct error *err);

/*
 * Returns once the command runs, and PACKET_EXITED follows on the channel. A command that cannot
 * be run is an error with the status 126 or 127.
 */
int spawn_request(int channel, const struct spawn *spawn, struct error *err);

/* The job leader's side. It exits with the command's status. */
_Noreturn void job_leader_main(int channel, struct packet *request);
