#include "cli/command.h"
#include "session/ops/named-sessions.h"
#include "session/run/detach.h"
#include "session/util/notice.h"

/* The status that `run` would have had in the foreground. */
static int report_status(const struct session *session)
{
	int status = session_last_ending(session).status;

	if (status < 0)
		say("'%s' ended without a status", session->name);
	else if (status > 0)
		say("'%s' ended with status %d", session->name, status);
	if (!detach_has_failed(session))
		return status < 0 ? EXIT_FAILED : status;
	say("'%s' could not be committed or discarded", session->name);
	say_hint("'session log %s' tells why", session->name);
	return EXIT_FAILED;
}

/* A fork has no status until it is run. A detached run that lacks one has been killed. */
static bool has_outcome(const struct session *session)
{
	return session_last_ending(session).status >= 0 ||
	       faccessat(session->dir, OUTPUT_LOG, F_OK, 0) == 0;
}

static int cmd_wait(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(named_sessions) sessions = { 0 };
	int first_failure = 0;
	int r = args->names.len ? named_sessions_open(&sessions, workspace, &args->names, err)
				: named_sessions_open_all(&sessions, workspace, err);

	if (r < 0)
		return r;
	list_each (session, &sessions) {
		int status;

		r = session_wait(session, err);
		if (r < 0)
			return r;
		detach_wait(session);
		status = args->names.len || has_outcome(session) ? report_status(session) : 0;
		first_failure = first_failure ?: status;
	}
	return first_failure;
}

const struct command wait_command = {
	.name = "wait",
	.group = GROUP_RUNNING,
	.summary = "wait for some or all sessions, and exit as the first that failed",
	.operands = "[NAME...]",
	.example = "session wait fix-login add-tests",
	.max_names = SIZE_MAX,
	.run = cmd_wait,
};
