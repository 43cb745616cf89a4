#include "cli/command.h"
#include "session/ops/checkpoint.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"

static int cmd_rollback(struct workspace *workspace, const struct arguments *args,
			struct error *err)
{
	const char *label = arg_name(args, 1);
	AUTO(session) session = { 0 };
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err);

	if (r < 0)
		return r;
	r = checkpoint_restore(&session, label, err);
	if (r < 0)
		return r;
	say("rolled '%s' back to '%s'; 'session rollback %s " BEFORE_ROLLBACK "' reverses that",
	    session.name, label ?: checkpoint_find(&session, NULL)->label, session.name);
	return 0;
}

const struct command rollback_command = {
	.name = "rollback",
	.group = GROUP_HISTORY,
	.summary = "return a stopped session to a checkpoint, by default its newest",
	.operands = "[NAME [LABEL]]",
	.example = "session rollback fix-login tests-pass",
	.max_names = 2,
	.run = cmd_rollback,
};
