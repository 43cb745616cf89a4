#include "cli/fleet.h"
#include "session/sandbox/control.h"

static int cmd_stop(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(fleet) fleet = { 0 };
	int r = fleet_open(&fleet, workspace, args, err);

	if (r < 0)
		return r;
	list_each (session, &fleet) {
		r = sandbox_stop(session, err);
		if (r < 0)
			return r;
	}
	list_each (session, &fleet) {
		r = session_wait(session, err);
		if (r < 0)
			return r;
	}
	return 0;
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
