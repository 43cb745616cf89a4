#include "cli/run-request.h"
#include "session/run/run.h"
#include "session/util/notice.h"

static void notify(enum job_event event, void *context)
{
	const struct run *run = context;

	if (event == JOB_LINGERING)
		say("waiting for others who have joined '%s'; Ctrl-C stops them",
		    run->session.name);
}

static int cmd_exec(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(run_request) request = run_request_from(args, RUN_GUEST, arg_name(args, 0));
	AUTO(run) run = RUN_INIT(workspace, &request);
	int status;

	if (!args->trailing.len) {
		misuse(err, "'session exec' needs a command after the session's name");
		return hint(err, "to leave the name out, put '--' before the command");
	}
	run.job.notify = notify;
	run.job.context = &run;
	status = run_start(&run, err);
	if (status == 0)
		status = run_execute(&run, err);
	run_end(&run, status);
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
	.run = cmd_exec,
};
