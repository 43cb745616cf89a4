#include "cli/command.h"
#include "cli/view/hint.h"
#include "session/ops/checkpoint.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"

static int cmd_fork(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *name = arg_name(args, 1);
	AUTO(session) session = { 0 };
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err);

	if (r < 0)
		return r;
	r = fork_session(&session, name, err);
	if (r < 0)
		return r;
	say("forked '%s'; 'session %s %s' starts the copy", session.name,
	    command_to_enter(&session, workspace->settings), name);
	return 0;
}

const struct command fork_command = {
	.name = "fork",
	.group = GROUP_HISTORY,
	.summary = "copy a session under a new name, even while it runs",
	.operands = "NAME NEW",
	.example = "session fork fix-login second-try",
	.min_names = 2,
	.max_names = 2,
	.run = cmd_fork,
};
