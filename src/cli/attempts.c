#include "cli/attempts.h"

#include "cli/actions.h"
#include "session/ops/attempts.h"
#include "session/ops/named-sessions.h"
#include "session/run/detach.h"
#include "session/run/run.h"

#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <signal.h>

static int read_count(const struct arguments *args, size_t *count, struct error *err)
{
	static const char *const single[] = { "commit", "direct", "publish" };
	const char *text = arg_value(args, "count");

	*count = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
	if (*count < 1 || *count > ATTEMPTS_MAX)
		return misuse(err, "--count takes a number from 1 to %d, not '%s'", ATTEMPTS_MAX,
			      quote(text));
	if (!args->trailing.len)
		return misuse(err, "'--count' needs a command");
	for (size_t i = 0; i < ARRAY_SIZE(single); i++)
		if (arg_given(args, single[i]))
			return misuse(err, "--count and --%s cannot be used together", single[i]);
	return 0;
}

/* A workspace of its own, since each run must open the store and apply the flags for itself. */
static int create_sessions(const struct workspace *outer, const struct run_request *request,
			   size_t count, struct strings *names, struct error *err)
{
	AUTO(workspace)
	workspace = { .cwd = outer->cwd ? xstrdup(outer->cwd) : NULL, .gone = outer->gone };
	struct run_request first = *request;
	AUTO(run) run = RUN_INIT(&workspace, &first);
	int r = workspace_lock(&workspace, err);

	if (r < 0)
		return r;
	r = attempts_name(&workspace.project, request->name, count, names, err);
	if (r < 0)
		return r;
	first.name = names->at[0];
	r = run_create(&run, err);
	if (r < 0)
		return r;
	return attempts_create(&run.session, names, err);
}

/* Returns 0 in the child. The parent prints the names, so that they come in order. */
static pid_t fork_one(struct run_request *request, const char *name, struct error *err)
{
	AUTO_FD int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	pid_t child = null < 0 ? -1 : fork();

	if (child < 0)
		return fail(err, errno, "cannot start '%s'", name);
	if (child == 0) {
		dup2(null, STDOUT_FILENO);
		request->name = name;
		request->detached = request->prepared = true;
	}
	return child;
}

/* As after any run, a new session in which no command started leaves nothing behind. */
static int purge_unstarted(struct workspace *workspace, const struct strings *names,
			   const bool *started, struct error *err)
{
	struct project *project = &workspace->project;

	for (size_t i = 0; i < names->len; i++) {
		int r;

		if (started[i])
			continue;
		r = workspace_lock(workspace, err);
		if (r < 0)
			return r;
		if (!session_exists(project, names->at[i]) ||
		    session_name_is_running(project, names->at[i]))
			continue;
		r = session_purge(project, names->at[i], err);
		if (r < 0)
			return r;
	}
	return 0;
}

/* The first starts alone, so that a mistake in the command is reported once. */
int fork_attempts(struct workspace *workspace, const struct arguments *args,
		  struct run_request *request, struct strings *names, int *status,
		  struct error *err)
{
	pid_t children[ATTEMPTS_MAX];
	bool started[ATTEMPTS_MAX] = { 0 };
	size_t count = 0, forked = 0, ended = 0;
	int r = read_count(args, &count, err);

	if (r < 0)
		return r;
	r = create_sessions(workspace, request, count, names, err);
	if (r < 0)
		return r;
	signal(SIGCHLD, SIG_DFL);
	for (*status = 0; ended < count && r >= 0 && !*status;) {
		for (size_t end = forked ? count : 1; forked < end; forked++) {
			r = children[forked] = fork_one(request, names->at[forked], err);
			if (r == 0)
				return 0;
			if (r < 0)
				break;
		}
		for (; ended < forked; ended++) {
			int result = process_wait(children[ended]);

			started[ended] = result == 0;
			*status = *status ?: result;
		}
	}
	for (size_t i = 0; i < count; i++)
		if (started[i])
			puts(names->at[i]);
	if (purge_unstarted(workspace, names, started, err) < 0 || r < 0)
		return error_result(err);
	return 1;
}

int find_other_attempts(struct workspace *workspace, const struct arguments *args, const char *name,
			struct strings *others, struct error *err)
{
	AUTO(session) session = { 0 };
	int r;

	if (!arg_given(args, "discard-others"))
		return 0;
	r = workspace_session(workspace, name, &session, err);
	if (r < 0)
		return r;
	return attempts_find_others(&session, others, err);
}

int discard_other_attempts(struct workspace *workspace, const struct strings *others,
			   struct error *err)
{
	AUTO(named_sessions) sessions = { 0 };
	AUTO(strings) left = { 0 };
	int r;

	if (!others->len)
		return 0;
	project_unlock(&workspace->project);
	r = named_sessions_open(&sessions, workspace, others, err);
	if (r < 0)
		return r;
	r = named_sessions_stop(&sessions, err);
	if (r < 0)
		return r;
	/* Under --rm, a run discards its own session. */
	list_each (session, &sessions) {
		detach_wait(session);
		if (session_exists(&workspace->project, session->name))
			strings_add(&left, session->name);
	}
	r = project_pin(&workspace->project, err);
	if (r < 0 || !left.len)
		return r;
	return discard_sessions(workspace, &left, err);
}
