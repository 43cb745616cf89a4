#include "session/ops/undo.h"
#include "cli/command.h"
#include "session/ops/commit.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"
#include "session/util/quote.h"

/* Returns 1 if the same discard took another session. */
static int undo_one(struct project *project, const char *name, enum strategy strategy,
		    struct error *err)
{
	AUTO(buffer) conflicts = { 0 };
	AUTO(undo) undo = { 0 };
	int r = undo_last(&undo, project, name, strategy, err);

	say_set_aside(&undo.kept);
	add_conflict_lines(&conflicts, "", &undo.plan);
	if (r == -ECANCELED && conflicts.len && strategy == STRATEGY_STOP) {
		stop(err, "%s: the same places have changed since%s", err->message, conflicts.data);
		return hint(err,
			    "'session undo --markers%s%s' leaves the conflicts for you to resolve",
			    name ? " " : "", name ?: "");
	}
	if (r < 0)
		return r;
	if (undo.returned)
		say("undid the %s; '%s' is back", action_name(undo.action), undo.session);
	else
		say("undid the last %s of '%s'", action_name(undo.action), undo.session);
	if (undo.shed)
		say("the trash had dropped its caches, packages and build output, to make room");
	if (conflicts.len)
		say("conflicts are left for you, where \"session\" is what the undo brings back%s",
		    conflicts.data);
	list_each (path, &undo.left)
		say("'%s' has changed since, and stays as it is", quote(*path));
	return undo.has_more;
}

static int cmd_undo(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	enum strategy strategy = arg_given(args, "markers") ? STRATEGY_MARKERS : STRATEGY_STOP;
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	do
		r = undo_one(&workspace->project, arg_name(args, 0), strategy, err);
	while (r > 0);
	return r;
}

const struct command undo_command = {
	.name = "undo",
	.group = GROUP_MAIN,
	.summary = "reverse the last commit or discard, and bring the session back",
	.operands = "[NAME]",
	.example = "session undo",
	.options =
		(const struct command_option[]){
			{ "markers", 0, NULL, "leave conflicts with later edits between markers" },
			{ 0 },
		},
	.max_names = 1,
	.run = cmd_undo,
};
