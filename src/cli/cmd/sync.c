#include "session/ops/sync.h"
#include "cli/actions.h"
#include "cli/command.h"
#include "cli/term/progress.h"
#include "cli/view/hint.h"
#include "cli/view/history.h"
#include "session/git/branch.h"
#include "session/git/refs.h"
#include "session/ops/checkpoint.h"
#include "session/ops/commit.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void say_how_left(const struct plan *plan)
{
	bool has_markers = false, has_deletion = false;

	list_each (conflict, &plan->conflicts) {
		has_markers |= conflict->textual;
		has_deletion |= !conflict->change->new.mode && !conflict->change->renamed;
	}
	if (has_markers)
		say("the lines that conflict are between markers");
	if (has_deletion)
		say("what the session deleted and the project changed is back");
	list_each (edit, &plan->edits)
		if (!edit->old.mode && has_suffix(edit->path, ASIDE_SUFFIX))
			say("the session's version is now '%s'", quote(edit->path));
}

static void say_synced(const struct session *session, const char *was_on, const struct plan *plan)
{
	const struct strings *from = session_note(session, NOTE_GIT_FROM);
	AUTO_FREE char *branch = session_branch(session);
	size_t count = plan->conflicts.len;
	AUTO(buffer) lines = { 0 };

	if (from->len > 1)
		say("moved '%s' onto '%s' as it is now", session->name,
		    branch_name(skip_prefix(from->at[1], "refs/remotes/") ?: from->at[1]));
	else
		say("moved '%s' onto the project as it is now", session->name);
	if (was_on && !streq(was_on, branch ?: ""))
		say("its work was begun on '%s', and is for '%s' now", quote(was_on),
		    quote(branch ?: "HEAD"));
	list_each (dir, &plan->yielded)
		say("both changed files in the ignored '%s/'; the project's won, and the checkpoint " BEFORE_SYNC
		    " has the session's",
		    quote(*dir));
	if (!count)
		return;
	add_conflict_lines(&lines, "", plan);
	say("%zu conflict%s left in it%s", count, count == 1 ? " is" : "s are", lines.data);
	say_how_left(plan);
}

int sync_and_report(struct workspace *workspace, const char *name, bool resumes, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(sync) sync = { .progress = show_progress };
	AUTO_FREE char *was_on = NULL;
	int r = workspace_locked_session(workspace, name, &session, err);

	if (r < 0)
		return r;
	was_on = session_branch(&session);
	r = sync_session(&sync, workspace, &session, err);
	if (r < 0)
		return hint_at_entering(&session, workspace->settings, err);
	show_omissions(&sync.frozen.project.omissions);
	say_synced(&session, was_on, &sync.plan);
	report_history(&sync.history);
	if (sync.plan.conflicts.len && !resumes)
		say_hint(
			"resolve that inside, with 'session %s %s'; 'session rollback %s " BEFORE_SYNC
			"' goes back",
			command_to_enter(&session, workspace->settings), session.name,
			session.name);
	return 0;
}

static int cmd_sync(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	return sync_and_report(workspace, arg_name(args, 0), false, err);
}

const struct command sync_command = {
	.name = "sync",
	.group = GROUP_HISTORY,
	.summary = "move a stopped session onto the project as it is now",
	.operands = "[NAME]",
	.example = "session sync fix-login",
	.max_names = 1,
	.run = cmd_sync,
};
