#include "session/ops/checkpoint.h"
#include "cli/command.h"
#include "session/ops/workspace.h"
#include "session/sandbox/control.h"
#include "session/util/notice.h"

static int check_label(const char *label, struct error *err)
{
	if (label && checkpoint_is_automatic(&(struct checkpoint){ .label = (char *)label }))
		return misuse(err, "the label '%s' is kept for automatic checkpoints", label);
	return label ? session_check_name(label, err) : 0;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *label = arg_name(args, 1);
	AUTO(session) session = { 0 };
	AUTO(pause) pause = { 0 };
	int r = check_label(label, err) ?:
		workspace_locked_session(workspace, arg_name(args, 0), &session, err) ?:
		sandbox_pause(&pause, &session, err) ?: checkpoint_take(&session, label, err);

	pause_release(&pause);
	if (r < 0 || session_save(&session, DURABLE, err) < 0)
		return error_result(err);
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
	.run = run,
};
