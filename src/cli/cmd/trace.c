#include "cli/view/trace.h"
#include "session/run/run.h"

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(launch)
	launch = { workspace, LAUNCH_RUN, NULL, args, &args->trailing, .traced = true };
	int status;

	if (!args->trailing.len)
		return misuse(err, "'session trace' needs a command");
	status = launch_begin(&launch, err) ?: launch_status(launch_command(&launch, err), err);
	launch_end(&launch, status < 0 ? EXIT_FAILED : status);
	if (status >= 0)
		show_trace(workspace, &launch.job.missing);
	if (!launch.job.started)
		return status;
	network_summarize(&launch.network, &launch.session, false);
	return launch_purge(&launch, err) ?: status;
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
	.run = run,
};
