#include "session/run/run.h"
#include "session/util/notice.h"

static void notify(enum job_event event, void *context)
{
	const struct launch *launch = context;

	if (event == JOB_LINGERING)
		say("waiting for others who have joined '%s'; Ctrl-C stops them",
		    launch->session.name);
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(launch)
	launch = { workspace, LAUNCH_GUEST, arg_name(args, 0), args, .command = &args->trailing };
	int status;

	if (!args->trailing.len) {
		misuse(err, "'session exec' needs a command after the session's name");
		return hint(err, "to leave the name out, put '--' before the command");
	}
	launch.job = (struct job){ .notify = notify, .context = &launch };
	status = launch_begin(&launch, err) ?: launch_status(launch_command(&launch, err), err);
	launch_end(&launch, status);
	return status;
}

const struct command exec_command = {
	.name = "exec",
	.group = GROUP_RUNNING,
	.summary = "run another command in a session, running or stopped",
	.operands = "[NAME] [--] COMMAND...",
	.example = "session exec fix-login make test",
	.options =
		(const struct command_option[]){
			{ "env", 0, "NAME[=VALUE]", "pass or set a variable" },
			{ 0 },
		},
	.max_names = 1,
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = run,
};
