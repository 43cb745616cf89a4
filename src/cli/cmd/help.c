#include "cli/help.h"

static int cmd_help(UNUSED struct workspace *workspace, const struct arguments *args,
		    struct error *err)
{
	const char *name = arg_name(args, 0);
	const struct command *command = name ? command_find(name, err) : NULL;

	if (!name)
		help_overview(stdout);
	else if (command)
		help_usage(stdout, command);
	else
		return error_result(err);
	return 0;
}

const struct command help_command = {
	.name = "help",
	.group = GROUP_SETUP,
	.summary = "list the commands, or show the options of one",
	.operands = "[COMMAND]",
	.example = "session help run",
	.max_names = 1,
	.run = cmd_help,
};
