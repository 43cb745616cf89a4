#include "cli/view/status.h"
#include "cli/command.h"
#include "session/ops/workspace.h"

static int cmd_status(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	static const char *const formats[] = { "porcelain", "json", NULL };
	static const char *const terminators[] = { "null", "json", NULL };
	AUTO(session) session = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO(report) report = { 0 };
	AUTO(changeset) changeset = { 0 };
	int r = arg_exclusive(args, formats, err);

	if (r < 0)
		return r;
	r = arg_exclusive(args, terminators, err);
	if (r < 0)
		return r;
	r = workspace_session(workspace, arg_name(args, 0), &session, err);
	if (r < 0)
		return r;
	r = changeset_load(&changeset, &session, workspace->settings, err);
	if (r < 0)
		return r;
	if (!args->options.len)
		return show_status(&changeset, stdout, err);
	report_build(&report, &changeset, NULL, NULL, REPORT_ALL);
	r = report_check(&report, &changeset, err);
	if (r < 0)
		return r;
	r = outside_list(&outside, &session, workspace->settings, err);
	if (r < 0)
		return r;
	if (arg_given(args, "json"))
		return show_status_json(&report, &outside, &changeset, err);
	return show_status_porcelain(&report, &outside, &changeset, arg_given(args, "null"), err);
}

const struct command status_command = {
	.name = "status",
	.group = GROUP_MAIN,
	.summary = "list a session's changes, and what a commit would do with each",
	.operands = "[NAME]",
	.example = "session status fix-login",
	.options =
		(const struct command_option[]){
			{ "porcelain", 0, NULL, "print a stable format for scripts" },
			{ "null", 'z', NULL, "the same, with NUL after each path and no quoting" },
			{ "json", 0, NULL, "print JSON" },
			{ 0 },
		},
	.max_names = 1,
	.run = cmd_status,
};
