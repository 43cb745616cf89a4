#include "session/run/editor.h"
#include "session/util/text.h"

/* As git does, we let the shell split the variable's words. */
static int find_editor(struct strings *command, struct error *err)
{
	const char *visual = getenv("VISUAL");
	const char *editor = visual && *visual ? visual : getenv("EDITOR");

	if (!editor || !*editor) {
		misuse(err, "no editor is named, and neither VISUAL nor EDITOR is set");
		return hint(err, "name one, as in 'session open -- vim'");
	}
	strings_add(command, "/bin/sh");
	strings_add(command, "-c");
	strings_adopt(command, format("exec %s \"$@\"", editor));
	strings_add(command, editor);
	return 0;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(strings) editor = { 0 };
	AUTO(strings) stand_in = { 0 };
	AUTO(launch)
	launch = { workspace, LAUNCH_GUEST, arg_name(args, 0), args, .command = &stand_in };
	int r = args->trailing.len ? 0 : find_editor(&editor, err);

	/* The editor runs on the host, so a stopped session is prepared as for a shell. */
	strings_add(&stand_in, "/bin/sh");
	strings_extend(&editor, &args->trailing);
	r = r ?: launch_begin(&launch, err) ?: editor_run(&launch, &editor, err);
	launch_end(&launch, r);
	return r;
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
	.run = run,
};
