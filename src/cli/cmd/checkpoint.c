#include "session/ops/checkpoint.h"
#include "cli/command.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"

static int cmd_checkpoint(struct workspace *workspace, const struct arguments *args,
			  struct error *err)
{
	const char *label = arg_name(args, 1);
	AUTO(session) session = { 0 };
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err);

	if (r < 0)
		return r;
	r = checkpoint_create(&session, label, err);
	if (r < 0)
		return r;
	label = checkpoint_find(&session, NULL)->label;
	say("took the checkpoint '%s'; 'session rollback %s %s' returns to it", label, session.name,
	    label);
	return 0;
}

const struct command checkpoint_command = {
	.name = "checkpoint",
	.group = GROUP_HISTORY,
	.summary = "record a session as it is now, even while it runs",
	.operands = "[NAME [LABEL]]",
	.example = "session checkpoint fix-login tests-pass",
	.max_names = 2,
	.run = cmd_checkpoint,
};
