#include "cli/command.h"
#include "cli/term/pager.h"
#include "session/run/editor.h"
#include "session/util/text.h"

/* As git does, we let the shell split the variable's words. */
static int find_editor(struct strings *command, struct error *err)
{
	AUTO_FREE char *editor = named_editor();

	if (!editor) {
		misuse(err, "no editor is named, and neither VISUAL nor EDITOR is set");
		return hint(err, "name one, as in 'session open -- vim'");
	}
	strings_add(command, "/bin/sh");
	strings_add(command, "-c");
	strings_adopt(command, format("exec %s \"$@\"", editor));
	strings_add(command, editor);
	return 0;
}

static int cmd_open(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(strings) editor = { 0 };
	int r;

	r = args->trailing.len ? 0 : find_editor(&editor, err);
	if (r < 0)
		return r;
	strings_extend(&editor, &args->trailing);
	return editor_run(workspace, arg_name(args, 0), &editor, err);
}

const struct command open_command = {
	.name = "open",
	.group = GROUP_RUNNING,
	.summary = "let an editor on the host read and save a session's files",
	.operands = "[NAME] [-- EDITOR...]",
	.example = "session open fix-login -- vim",
	.max_names = 1,
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = cmd_open,
};
