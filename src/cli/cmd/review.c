#include "cli/review/review.h"
#include "cli/command.h"

static int cmd_review(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	return review_session(workspace, arg_name(args, 0), err);
}

const struct command review_command = {
	.name = "review",
	.group = GROUP_MAIN,
	.summary = "accept, reject or edit each hunk, then commit what you accepted",
	.operands = "[NAME]",
	.example = "session review fix-login",
	.max_names = 1,
	.run = cmd_review,
};
