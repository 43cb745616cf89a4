#include "cli/top/top.h"
#include "cli/command.h"

static int cmd_top(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		misuse(err, "the dashboard needs a terminal to show the sessions on");
		return hint(err, "'session list' shows them");
	}
	return top_run(workspace, arg_given(args, "all"), err);
}

const struct command top_command = {
	.name = "top",
	.group = GROUP_RUNNING,
	.summary = "watch and steer the sessions on a live dashboard",
	.operands = "",
	.example = "session top --all",
	.options =
		(const struct command_option[]){
			{ "all", 'a', NULL, "those of every project" },
			{ 0 },
		},
	.run = cmd_top,
};
