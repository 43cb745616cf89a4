#include "cli/actions.h"
#include "cli/attempts.h"
#include "cli/exit-action.h"
#include "cli/run-request.h"
#include "session/config/hooks.h"
#include "session/run/detach.h"
#include "session/run/resume.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/units.h"

#include <stdio.h>

struct supervisor {
	struct run run;
	struct detachment detachment;
};

static int read_timeout(const char *text, uint64_t *milliseconds, struct error *err)
{
	if (!text || (parse_duration(text, milliseconds) == 0 && *milliseconds > 0 &&
		      *milliseconds < INT64_MAX / 2))
		return 0;
	misuse(err, "'%s' is no timeout", quote(text));
	return hint(err, "give a time above zero, such as 90s, 20m or 2h");
}

static int check_arguments(const struct arguments *args, const struct run_request *request,
			   struct error *err)
{
	if (request->direct && (arg_given(args, "rm") || arg_given(args, "commit")))
		return misuse(
			err,
			"'--direct' changes the project at once, and leaves nothing to discard or commit");
	if (arg_given(args, "direct") && arg_given(args, "from"))
		return misuse(err,
			      "'--direct' works on your checkout, and cannot start from a commit");
	return arg_exclusive(args, (const char *[]){ "commit", "rm", "keep", NULL }, err);
}

static enum exit_action read_exit_action(const struct arguments *args)
{
	if (arg_given(args, "commit"))
		return EXIT_ACTION_COMMIT;
	if (arg_given(args, "rm"))
		return EXIT_ACTION_DISCARD;
	if (arg_given(args, "keep") || arg_given(args, "detach") || arg_given(args, "count"))
		return EXIT_ACTION_KEEP;
	return EXIT_ACTION_ASK;
}

static void notify(enum job_event event, void *context)
{
	struct supervisor *supervisor = context;
	const char *name = supervisor->run.session.name;

	if (event == JOB_LINGERING) {
		say("waiting for the editor that has '%s' open; Ctrl-C takes it away", name);
		return;
	}
	if (supervisor->run.request->resumption)
		resume_started(&supervisor->run.session, supervisor->run.request->resumption);
	if (supervisor->run.request->detached) {
		puts(name);
		detach_finish(&supervisor->detachment);
	}
}

static int call_hooks(const struct run *run, enum hook hook, int status, struct error *err)
{
	const struct hook_event event = { hook, run->session.name, status, run->request->detached };

	return workspace_hook(run->workspace, &event, err);
}

/* Returns the command's status. */
static int execute(struct supervisor *supervisor, struct error *err)
{
	struct detachment *detachment = &supervisor->detachment;
	struct run *run = &supervisor->run;
	int *streams = run->job.spawn.streams;
	int r;

	r = run_start(run, err);
	if (r < 0)
		return r;
	r = call_hooks(run, HOOK_PRE_RUN, 0, err);
	if (r < 0)
		return r;
	if (!run->fresh)
		detach_set_failed(&run->session, false);
	if (run->request->detached) {
		r = detach_open_log(detachment, &run->session, err);
		if (r < 0)
			return r;
		streams[STDIN_FILENO] = detachment->null;
		streams[STDOUT_FILENO] = streams[STDERR_FILENO] = detachment->log;
	}
	run->job.notify = notify;
	run->job.context = supervisor;
	return run_execute(run, err);
}

static int supervise(struct supervisor *supervisor, enum exit_action exit_action, struct error *err)
{
	struct run *run = &supervisor->run;

	int r, status = execute(supervisor, err);

	run_end(run, status < 0 ? EXIT_FAILED : status);
	if (status < 0 || !run->job.started)
		return status;
	call_hooks(run, HOOK_POST_RUN, status, err);
	r = run_conclude(run, exit_action, status, err);
	if (r < 0 && run->request->detached)
		detach_set_failed(&run->session, true);
	if (r >= 0)
		hint_at_resume(run->workspace, run->session.name);
	return r != 0 ? r : status;
}

int run_requested(struct workspace *workspace, const struct arguments *args,
		  struct run_request *request, struct error *err)
{
	AUTO(strings) attempts = { 0 };
	struct supervisor supervisor = { RUN_INIT(workspace, request), DETACHMENT_INIT };
	int r, status;

	r = check_arguments(args, request, err);
	if (r < 0)
		return r;
	r = read_timeout(arg_value(args, "timeout"), &request->timeout, err);
	if (r < 0)
		return r;
	request->detached = arg_given(args, "detach");
	if (arg_given(args, "count")) {
		r = fork_attempts(workspace, args, request, &attempts, &status, err);
		if (r != 0)
			return r < 0 ? r : status;
	}
	if (request->detached) {
		r = detach_begin(&supervisor.detachment, &status, err);
		if (r < 0)
			return r;
		/* The parent is done, and its child goes on. */
		if (r > 0)
			return status;
	}
	status = supervise(&supervisor, read_exit_action(args), err);
	run_release(&supervisor.run);
	return status;
}

static int cmd_run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *shell = getenv("SHELL");
	AUTO(strings) default_command = { 0 };
	AUTO(run_request) request = run_request_from(args, RUN_MAIN, arg_value(args, "name"));

	if (arg_given(args, "detach") && !args->trailing.len)
		return misuse(err, "'--detach' needs a command");
	request.from = arg_value(args, "from");
	request.direct = arg_given(args, "direct");
	if (!args->trailing.len) {
		strings_add(&default_command, shell && *shell ? shell : "/bin/sh");
		request.command = &default_command;
	}
	return run_requested(workspace, args, &request, err);
}

const struct command run_command = {
	.name = "run",
	.group = GROUP_MAIN,
	.summary = "run a command, or a shell, in a new or resumed session",
	.operands = "[--] [COMMAND...]",
	.example = "session run -n fix-login claude",
	.options =
		(const struct command_option[]){
			{ "name", 'n', "NAME", "name the session, or resume it" },
			{ "from", 0, "REF", "start clean on this commit, with your ignored files" },
			RUN_OPTIONS,
			{ "count", 0, "N", "start N attempts on one base, in the background" },
			{ "direct", 0, NULL, "let it change the real project, but for held paths" },
			CONFINEMENT_OPTIONS,
			{ 0 },
		},
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = cmd_run,
};
