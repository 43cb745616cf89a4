#include "cli/view/trace.h"
#include "cli/run-request.h"
#include "cli/view/network-log.h"
#include "session/run/run.h"

static int cmd_trace(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(run_request) request = run_request_from(args, RUN_MAIN, NULL);
	AUTO(run) run = RUN_INIT(workspace, &request);
	int r, status;

	if (!args->trailing.len)
		return misuse(err, "'session trace' needs a command");
	request.traced = true;
	status = run_start(&run, err);
	if (status == 0)
		status = run_execute(&run, err);
	run_end(&run, status < 0 ? EXIT_FAILED : status);
	if (status >= 0)
		show_trace(workspace, &run.job.missing);
	if (!run.job.started)
		return status;
	network_summarize(&run.network, &run.session, false);
	r = run_purge(&run, err);
	return r < 0 ? r : status;
}

const struct command trace_command = {
	.name = "trace",
	.group = GROUP_SETUP,
	.summary = "try a command, and report what it missed in the sandbox",
	.operands = "[--] COMMAND...",
	.example = "session trace -- make test",
	.options = (const struct command_option[]){ CONFINEMENT_OPTIONS, { 0 } },
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = cmd_trace,
};
