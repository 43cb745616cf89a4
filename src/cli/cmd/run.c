#include "cli/exit-action.h"
#include "session/config/hooks.h"
#include "session/run/detach.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/units.h"

struct run {
	struct launch launch;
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

static int check_arguments(const struct arguments *args, struct error *err)
{
	if (arg_given(args, "detach") && !args->trailing.len)
		return misuse(err, "'--detach' needs a command");
	if (arg_given(args, "direct") && (arg_given(args, "rm") || arg_given(args, "commit")))
		return misuse(
			err,
			"'--direct' changes the project at once, and leaves nothing to discard or commit");
	return arg_exclusive(args, (const char *[]){ "commit", "rm", "keep", NULL }, err);
}

static enum exit_action read_exit_action(const struct arguments *args)
{
	if (arg_given(args, "commit"))
		return EXIT_ACTION_COMMIT;
	if (arg_given(args, "rm"))
		return EXIT_ACTION_DISCARD;
	return arg_given(args, "keep") || arg_given(args, "detach") ? EXIT_ACTION_KEEP
								    : EXIT_ACTION_ASK;
}

static void notify(enum job_event event, void *context)
{
	struct run *run = context;
	const char *name = run->launch.session.name;

	if (event == JOB_LINGERING) {
		say("waiting for the editor that has '%s' open; Ctrl-C takes it away", name);
	} else if (run->launch.detached) {
		puts(name);
		detach_finish(&run->detachment);
	}
}

static int call_hooks(const struct run *run, enum hook hook, int status, struct error *err)
{
	const struct hook_event event = { hook, run->launch.session.name, status,
					  run->launch.detached };

	return hooks_run(run->launch.workspace->settings, &event, err);
}

static int start(struct run *run, struct error *err)
{
	struct launch *launch = &run->launch;
	int *streams = launch->job.spawn.streams;
	int r = launch_begin(launch, err) ?: call_hooks(run, HOOK_PRE_RUN, 0, err);

	if (r == 0 && !launch->fresh)
		detach_set_failed(&launch->session, false);
	if (r == 0 && launch->detached) {
		r = detach_open_log(&run->detachment, &launch->session, err);
		streams[0] = run->detachment.null;
		streams[1] = streams[2] = run->detachment.log;
	}
	launch->job.notify = notify;
	launch->job.context = run;
	return r < 0 ? r : launch_status(launch_command(launch, err), err);
}

static int supervise(struct run *run, struct error *err)
{
	AUTO(error) warning = { 0 };
	int r, status = start(run, err);

	launch_end(&run->launch, status < 0 ? EXIT_FAILED : status);
	if (status < 0 || !run->launch.job.started)
		return status;
	if (call_hooks(run, HOOK_POST_RUN, status, &warning) < 0)
		say_error(&warning);
	r = launch_conclude(&run->launch, read_exit_action(run->launch.args), status, err);
	if (r < 0 && run->launch.detached)
		detach_set_failed(&run->launch.session, true);
	return r ?: status;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *shell = getenv("SHELL");
	AUTO(strings) command = { 0 };
	struct run run = {
		.launch = { workspace, LAUNCH_RUN, arg_value(args, "name"), args, &command,
			    .direct = arg_given(args, "direct"),
			    .detached = arg_given(args, "detach") },
	};
	int status = 0;
	int r = check_arguments(args, err)
			?: read_timeout(arg_value(args, "timeout"), &run.launch.job.spawn.timeout,
					err);

	if (r == 0 && run.launch.detached)
		r = detach_begin(&run.detachment, &status, err);
	if (r != 0)
		return r < 0 ? r : status;
	strings_extend(&command, &args->trailing);
	if (!command.len)
		strings_add(&command, shell && *shell ? shell : "/bin/sh");
	r = supervise(&run, err);
	launch_release(&run.launch);
	return r;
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
			{ "detach", 'd', NULL,
			  "print the session's name, and go on in the background" },
			{ "commit", 0, NULL, "commit at the end, if the command succeeds" },
			{ "rm", 0, NULL, "discard at the end" },
			{ "keep", 0, NULL, "keep the session without asking" },
			{ "timeout", 0, "TIME", "stop it after this long, with status 124" },
			{ "direct", 0, NULL, "let it change the real project, but for held paths" },
			CONFINEMENT_OPTIONS,
			{ 0 },
		},
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = run,
};
