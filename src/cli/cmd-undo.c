#include "session/cli/command.h"
#include "session/cli/commit.h"
#include "session/cli/message.h"
#include "session/merge/undo.h"
#include "session/util/quote.h"

static int run(struct context *context, const struct arguments *args, struct error *err)
{
	enum resolution resolution = arg_given(args, "markers") ? RESOLVE_MARKERS : RESOLVE_STOP;
	AUTO(buffer) conflicts = { 0 };
	AUTO(undo) undo = { 0 };
	int r = context_lock(context, err)
			?: undo_last(&undo, &context->project, arg_name(args, 0), resolution, err);

	say_set_aside(&undo.kept);
	add_conflict_lines(&conflicts, "", &undo.plan);
	if (r == -ECANCELED && conflicts.len) {
		stop(err, "%s: the same places have changed since%s", err->message, conflicts.data);
		return hint(err,
			    "'session undo --markers' leaves the conflicts for you to resolve");
	}
	if (r < 0)
		return r;
	if (undo.returned)
		say("undid the %s; '%s' is back", action_name(undo.action), undo.session);
	else
		say("undid the last %s of '%s'", action_name(undo.action), undo.session);
	if (conflicts.len)
		say("conflicts are left for you, where \"session\" is what the undo brings back%s",
		    conflicts.data);
	list_each (path, &undo.left)
		say("'%s' has changed since, and stays as it is", quote(*path));
	return 0;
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
	.run = run,
};
