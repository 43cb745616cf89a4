#include "cli/review/review.h"
#include "cli/command.h"
#include "cli/view/pathspec.h"

static int cmd_review(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(strings) paths = { 0 };
	int r = workspace_find(workspace, err);

	if (r < 0)
		return r;
	pathspec_parse(workspace, &args->trailing, &paths);
	return review_paths(workspace, arg_name(args, 0), &paths, err);
}

const struct command review_command = {
	.name = "review",
	.group = GROUP_MAIN,
	.summary = "accept, reject or edit each hunk, then commit what you accepted",
	.operands = "[NAME] [-- PATH...]",
	.example = "session review fix-login",
	.max_names = 1,
	.trailing = TRAILING_PATHS,
	.run = cmd_review,
};
