/*
 * Running a command in a session's sandbox, for `run`, `exec`, `ssh`, `trace` and `cp`.
 *
 * A request (request.h) says what was asked. From the request, the settings and the session comes
 * a spec (spec.h), which says what the sandbox gets. A run makes that spec real. A session has at
 * most one sandbox at a time, and a new session in which no command started leaves nothing behind.
 *
 *	AUTO(run) run = RUN_INIT(workspace, &request);
 *
 *	run_start()	creates, resumes or joins the session, and has its sandbox built
 *	run_execute()	runs the command; `cp` uses `run.channel` instead
 *	run_end()	ends the sandbox and records the status; call it after a failure too
 */
#pragma once

#include "session/run/key-answers.h"
#include "session/run/keys.h"
#include "session/run/limits.h"
#include "session/run/network.h"
#include "session/run/request.h"
#include "session/run/spec.h"
#include "session/run/sudo.h"
#include "session/sandbox/job.h"
#include "session/sandbox/sandbox.h"

struct run {
	struct workspace *workspace;
	const struct run_request *request;

	struct session session;
	bool fresh;  /* this run has created the session */
	bool joined; /* the session was running already, so its sandbox is another run's */
	struct ending earlier; /* the session's, which a guest leaves as it found it */

	struct provision provision;
	struct run_spec spec;

	struct sandbox sandbox;
	struct network network;
	struct run_keys keys;
	struct key_answers key_answers;
	struct limiter limiter;
	struct sudo_helper sudo;
	struct strings mountpoints; /* what init creates in the project only to mount on */
	int login_lock;
	int channel;	/* to the sandbox's init, for one request */
	struct job job; /* the caller may set its streams and its callback before run_execute() */
};

#define RUN_INIT(workspace_, request_)                                                       \
	{                                                                                    \
		.workspace = (workspace_), .request = (request_), .network = NETWORK_INIT,   \
		.limiter = LIMITER_INIT, .keys.keeper = -1, .login_lock = -1, .channel = -1, \
		.job.spawn.streams = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO },         \
	}

/* Only creates the request's session, unsaved, for a later run. Leaves the project locked. */
int run_create(struct run *run, struct error *err);
/* Whether it began in the background, or has gone there. */
static inline bool run_is_detached(const struct run *run)
{
	return run->request->detached || run->job.detached;
}

/* On success `channel` is ready for a request, and the project is unlocked and unpinned. */
int run_start(struct run *run, struct error *err);
/*
 * Returns the command's status. As in a shell, a command that cannot be run is reported here, and
 * has the status 126 or 127.
 */
int run_execute(struct run *run, struct error *err);
/* `status` is the command's, or negative if there is none to record. */
void run_end(struct run *run, int status);
/* After run_end(), removes the session for good, unless someone has resumed it meanwhile. */
int run_purge(struct run *run, struct error *err);
void run_release(struct run *run);
