#include "session/run/resume.h"
#include "cli/actions.h"
#include "cli/run-request.h"
#include "session/util/notice.h"
#include "session/util/text.h"

static bool has_hinted;

void hint_at_resume_with_comments(const char *name, size_t count)
{
	say_hint("'session resume %s' gives the agent your comment%s", name, plural(count));
	has_hinted = true;
}

void hint_at_resume(struct workspace *workspace, const char *name)
{
	if (!has_hinted && isatty(STDERR_FILENO) && resume_has_conversation(workspace, name))
		say_hint("'session resume %s' continues the conversation", name);
}

static int cmd_resume(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(resumption) resumption = { 0 };
	AUTO(run_request) request = run_request_from(args, RUN_MAIN, arg_name(args, 0));
	AUTO(buffer) prompt = { 0 };
	int r;

	list_each (word, &args->trailing)
		buffer_format(&prompt, "%s%s", prompt.len ? " " : "", *word);
	r = resume_prepare(&resumption, workspace, &request, prompt.len ? prompt.data : NULL, err);
	if (r < 0)
		return r;
	if (arg_given(args, "sync") && !resumption.committed) {
		r = sync_and_report(workspace, resumption.name, true, err);
		if (r < 0)
			return r;
	}
	/* The run starts afresh, as it would in the directory that we are in now. */
	workspace_release(workspace);
	*workspace = (struct workspace){ 0 };
	return run_requested(workspace, args, &request, err);
}

const struct command resume_command = {
	.name = "resume",
	.group = GROUP_RUNNING,
	.summary = "start a session's agent again, in the same conversation",
	.operands = "[NAME] [-- PROMPT]",
	.example = "session resume fix-login -- 'now add a test'",
	.options =
		(const struct command_option[]){
			{ "sync", 0, NULL, "first move it onto the project as it is now" },
			RUN_OPTIONS,
			CONFINEMENT_OPTIONS,
			{ 0 },
		},
	.max_names = 1,
	.trailing = TRAILING_COMMAND,
	.passes_status = true,
	.run = cmd_resume,
};
