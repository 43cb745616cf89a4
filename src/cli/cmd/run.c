#include "cli/actions.h"
#include "cli/attach.h"
#include "cli/attempts.h"
#include "cli/exit-action.h"
#include "cli/network-news.h"
#include "cli/run-request.h"
#include "cli/term/output.h"
#include "session/config/hooks.h"
#include "session/run/detach.h"
#include "session/run/resume.h"
#include "session/sandbox/terminal.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <signal.h>
#include <stdio.h>

struct supervisor {
	struct run run;
	struct detachment detachment;
	struct network_news news;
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
	if (arg_given(args, "terminal") && !arg_given(args, "detach") &&
	    !arg_given(args, "count") && !terminal_is_interactive())
		return misuse(err, "'--terminal' needs '--detach' if a stream is no terminal");
	if (arg_given(args, "direct") && arg_given(args, "from"))
		return misuse(err,
			      "'--direct' works on your checkout, and cannot start from a commit");
	return arg_exclusive(args, (const char *[]){ "commit", "rm", "keep", NULL }, err);
}

static enum exit_action read_exit_action(const struct arguments *args,
					 const struct run_request *request)
{
	if (arg_given(args, "commit"))
		return EXIT_ACTION_COMMIT;
	if (arg_given(args, "rm"))
		return EXIT_ACTION_DISCARD;
	if (arg_given(args, "keep") || (request->detached && !request->terminal))
		return EXIT_ACTION_KEEP;
	return EXIT_ACTION_ASK;
}

static void announce_start(struct supervisor *supervisor)
{
	struct run *run = &supervisor->run;

	if (run->request->resumption)
		resume_started(&run->session, run->request->resumption);
	if (run->request->detached) {
		puts(run->session.name);
		detach_finish(&supervisor->detachment, 0);
	}
}

static void leave_terminal(struct supervisor *supervisor, bool hung_up)
{
	const struct session *session = &supervisor->run.session;
	AUTO(error) err = { 0 };

	if (detach_open_log(&supervisor->detachment, session, &err) < 0)
		say_error(&err);
	if (!hung_up)
		say_detached(session->name);
	detach_finish(&supervisor->detachment, hung_up ? 128 + SIGHUP : 0);
}

static void call_user(const struct run *run)
{
	const struct hook_event event = {
		.hook = HOOK_ATTENTION,
		.session = run->session.name,
		.detached = !job_is_attended(&run->job),
		.reason = activity_name(run->job.activity.state),
		.message = run->job.activity.message,
	};

	hooks_start(run->workspace->settings, &event);
}

static void notify(enum job_event event, void *context)
{
	struct supervisor *supervisor = context;

	if (event == JOB_STARTED)
		announce_start(supervisor);
	else if (event == JOB_NEEDS_USER)
		call_user(&supervisor->run);
	else if (event == JOB_LINGERING)
		say("waiting for others who have joined '%s'; Ctrl-C stops them",
		    supervisor->run.session.name);
	else
		leave_terminal(supervisor, event == JOB_HUNG_UP);
}

static void tell_network_news(void *context)
{
	struct supervisor *supervisor = context;

	network_news_tell(&supervisor->news, &supervisor->run);
}

static int call_hooks(const struct run *run, enum hook hook, int status, struct error *err)
{
	const struct hook_event event = { hook, run->session.name, status, run_is_detached(run) };

	return workspace_hook(run->workspace, &event, err);
}

/* Returns the command's status. */
static int execute(struct supervisor *supervisor, struct error *err)
{
	struct detachment *detachment = &supervisor->detachment;
	struct run *run = &supervisor->run;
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
		detach_give_streams(detachment, run->job.spawn.streams);
	}
	run->job.session_dir = run->session.dir;
	run->job.detach_key = run->workspace->settings->detach_key;
	run->job.notify = notify;
	run->job.watched = run->network.gateway.news;
	run->job.on_readable = tell_network_news;
	run->job.context = supervisor;
	return run_execute(run, err);
}

static int supervise(struct supervisor *supervisor, enum exit_action exit_action, struct error *err)
{
	struct run *run = &supervisor->run;
	int r, status = execute(supervisor, err);

	detach_continue_parent(&supervisor->detachment);
	if (run_is_detached(run))
		output_begin();
	run_end(run, status < 0 ? EXIT_FAILED : status);
	if (status < 0 || !run->job.started)
		return status;
	if (run->job.timed_out)
		say("stopped '%s', since its --timeout had expired", run->session.name);
	call_hooks(run, HOOK_POST_RUN, status, err);
	if (exit_action == EXIT_ACTION_ASK && !run_is_detached(run))
		detach_heed_hang_up();
	r = run_conclude(run, exit_action, status, err);
	if (r < 0 && run_is_detached(run))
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
	int r, status = 0;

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
	request->terminal = arg_given(args, "terminal") ||
			    (request->resumption && request->resumption->needs_terminal);
	supervisor.run.job.attachable =
		request->detached ? request->terminal : terminal_is_interactive();
	if (request->detached)
		r = detach_begin(&supervisor.detachment, &status, err);
	else if (supervisor.run.job.attachable)
		r = detach_prepare(&supervisor.detachment, &status, err);
	/* The parent is done, and its child goes on. */
	if (r != 0)
		return r < 0 ? r : status;
	if (request->detached && request->terminal && streq(getenv("TERM") ?: "dumb", "dumb"))
		setenv("TERM", "xterm-256color", true);
	status = supervise(&supervisor, read_exit_action(args, request), err);
	attached_finish(&supervisor.run.job.attached, status < 0 ? EXIT_FAILED : status);
	network_news_release(&supervisor.news);
	run_release(&supervisor.run);
	return status;
}

static int cmd_run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(strings) default_command = { 0 };
	AUTO(run_request) request = run_request_from(args, RUN_MAIN, arg_value(args, "name"));

	if (arg_given(args, "detach") && !arg_given(args, "terminal") && !args->trailing.len)
		return misuse(err, "'--detach' needs a command");
	request.from = arg_value(args, "from");
	request.direct = arg_given(args, "direct");
	if (!args->trailing.len) {
		strings_add(&default_command, users_shell());
		request.command = &default_command;
		request.is_shell = true;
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
