#include "cli/run-request.h"

#include "cli/term/progress.h"
#include "session/util/text.h"

static bool is_confinement(const char *option)
{
	static const struct command_option confinement[] = { CONFINEMENT_OPTIONS };

	for (size_t i = 0; i < ARRAY_SIZE(confinement); i++)
		if (streq(confinement[i].name, option))
			return true;
	return false;
}

struct run_request run_request_from(const struct arguments *args, enum run_mode mode,
				    const char *name)
{
	struct run_request request = {
		.mode = mode,
		.name = name,
		.command = &args->trailing,
		.on_progress = show_progress,
		.on_omissions = show_omissions,
	};

	list_each (given, &args->options)
		if (is_confinement(given->option->name))
			*list_push(&request.flags) =
				(struct run_flag){ given->option->name, given->value };
	return request;
}

const char *users_shell(void)
{
	const char *shell = getenv("SHELL");

	return shell && *shell ? shell : "/bin/sh";
}
