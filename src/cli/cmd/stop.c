#include "cli/command.h"
#include "session/ops/named-sessions.h"

static int cmd_stop(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(named_sessions) sessions = { 0 };
	int r = named_sessions_open(&sessions, workspace, &args->names, err);

	if (r < 0)
		return r;
	return named_sessions_stop(&sessions, err);
}

const struct command stop_command = {
	.name = "stop",
	.group = GROUP_RUNNING,
	.summary = "end running sessions, and keep their work",
	.operands = "[NAME...]",
	.example = "session stop fix-login",
	.max_names = SIZE_MAX,
	.run = cmd_stop,
};
