#include "cli/attach.h"

#include "cli/actions.h"
#include "cli/command.h"
#include "cli/exit-action.h"
#include "cli/term/output.h"
#include "session/run/detach.h"
#include "session/sandbox/terminal.h"
#include "session/util/notice.h"

#include <sys/stat.h>

#define MAX_CLOSING_WORDS 65536

void say_detached(const char *name)
{
	say("detached from '%s', which goes on", name);
	say_hint("'session attach %s' returns to it", name);
}

static off_t log_size(const struct session *session)
{
	struct stat st;

	return fstatat(session->dir, OUTPUT_LOG, &st, 0) == 0 ? st.st_size : 0;
}

/* A supervisor without a terminal speaks to its log, and so do its hooks. */
static void show_closing_words(const struct session *session, off_t start)
{
	AUTO_FD int log = tree_open_file(session->dir, OUTPUT_LOG);
	AUTO(buffer) text = { 0 };

	if (lseek(log, start, SEEK_SET) < 0)
		return;
	if (read_all(log, MAX_CLOSING_WORDS, &text) == 0)
		print_visible(buffer_text(&text), stderr);
	else
		say("the log of '%s' tells how it ended", session->name);
}

static int cmd_attach(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(session) session = { 0 };
	struct attach_outcome outcome;
	off_t log_start;
	int r;

	r = workspace_session(workspace, arg_name(args, 0), &session, err);
	if (r < 0)
		return r;
	if (!terminal_is_interactive())
		return misuse(err, "'session attach' needs a terminal");
	project_unpin(&workspace->project);
	log_start = log_size(&session);
	r = attach_terminal(&session, workspace->settings->detach_key, &outcome, err);
	if (r < 0)
		return r;
	if (!outcome.ended) {
		say_detached(session.name);
		return outcome.status;
	}
	show_closing_words(&session, log_start);
	r = outcome.asks ? ask_what_to_do(workspace, &session, err) : 0;
	if (r < 0)
		return r;
	hint_at_resume(workspace, session.name);
	return outcome.status;
}

const struct command attach_command = {
	.name = "attach",
	.group = GROUP_RUNNING,
	.summary = "return to a running session's terminal",
	.operands = "[NAME]",
	.example = "session attach fix-login",
	.max_names = 1,
	.passes_status = true,
	.run = cmd_attach,
};
