#include "cli/fleet.h"
#include "session/sandbox/control.h"

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(fleet) fleet = { 0 };
	int r = fleet_open(&fleet, workspace, args, err);

	list_each (session, &fleet)
		r = r ?: sandbox_stop(session, err);
	list_each (session, &fleet)
		r = r ?: session_wait(session, err);
	return r;
}

const struct command stop_command = {
	.name = "stop",
	.group = GROUP_RUNNING,
	.summary = "end running sessions, and keep their work",
	.operands = "[NAME...]",
	.example = "session stop fix-login",
	.max_names = SIZE_MAX,
	.run = run,
};
