#include "cli/run-request.h"
#include "session/run/detach.h"
#include "session/run/run.h"
#include "session/util/notice.h"

struct guest {
	struct run run;
	struct detachment detachment;
};

static void notify(enum job_event event, void *context)
{
	struct guest *guest = context;

	if (event == JOB_STARTED && guest->run.request->detached)
		detach_finish(&guest->detachment, 0);
	if (event == JOB_LINGERING)
		say("waiting for others who have joined '%s'; Ctrl-C stops them",
		    guest->run.session.name);
}

static int execute(struct guest *guest, struct error *err)
{
	struct run *run = &guest->run;
	int r = run_start(run, err);

	if (r == -ENOENT && run->workspace->project.path)
		return workspace_hint_missing(run->workspace, run->request->name, err);
	if (r < 0)
		return r;
	if (run->request->detached) {
		r = detach_open_log(&guest->detachment, &run->session, err);
		if (r < 0)
			return r;
		detach_give_streams(&guest->detachment, run->job.spawn.streams);
	}
	run->job.notify = notify;
	run->job.context = guest;
	return run_execute(run, err);
}

static int cmd_exec(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(run_request) request = run_request_from(args, RUN_GUEST, arg_name(args, 0));
	struct guest guest = { RUN_INIT(workspace, &request), DETACHMENT_INIT };
	AUTO(strings) shell = { 0 };
	int r, status;

	request.detached = arg_given(args, "detach");
	if (!args->trailing.len && request.detached) {
		misuse(err, "'--detach' needs a command after the session's name");
		return hint(err, "to leave the name out, put '--' before the command");
	}
	if (!args->trailing.len) {
		strings_add(&shell, users_shell());
		request.command = &shell;
	}
	r = request.detached ? detach_begin(&guest.detachment, &status, err) : 0;
	if (r != 0)
		return r < 0 ? r : status;
	status = execute(&guest, err);
	run_end(&guest.run, status);
	run_release(&guest.run);
	return status;
}

const struct command exec_command = {
	.name = "exec",
	.group = GROUP_RUNNING,
	.summary = "run a command, or a shell, in a session, running or stopped",
	.operands = "[NAME] [--] [COMMAND...]",
	.example = "session exec fix-login make test",
	.options =
		(const struct command_option[]){
			{ "detach", 'd', NULL,
			  "go on in the background, with the output in the log" },
			{ "env", 0, "NAME[=VALUE]", "pass or set a variable" },
			{ 0 },
		},
	.max_names = 1,
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = cmd_exec,
};
