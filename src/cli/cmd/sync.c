#include "session/ops/sync.h"
#include "cli/command.h"
#include "cli/commit.h"
#include "cli/term/progress.h"
#include "cli/view/history.h"
#include "session/git/branch.h"
#include "session/ops/checkpoint.h"
#include "session/ops/outside.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

static void say_synced(const struct session *session, const char *was_on, const struct plan *plan)
{
	AUTO_FREE char *branch = session_branch(session);
	size_t count = plan->conflicts.len;
	AUTO(buffer) lines = { 0 };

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
	say("%zu conflict%s left in it. Text has markers; other files of the session's are named *" ASIDE_SUFFIX
	    ", and its deletions gave way%s",
	    count, count == 1 ? " is" : "s are", lines.data);
	say_hint("'session run -n %s' resumes it; 'session rollback %s " BEFORE_SYNC "' goes back",
		 session->name, session->name);
}

static int sync_session(struct workspace *workspace, struct session *session, struct error *err)
{
	int64_t began = clock_now(CLOCK_REALTIME);
	AUTO_FREE char *was_on = session_branch(session);
	AUTO(frozen) frozen = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(history) history = { 0 };
	AUTO(changes) in_git = { 0 };
	AUTO(plan) plan = { 0 };
	int r = checkpoint_take(session, BEFORE_SYNC, err) ?:
		changeset_load(&changeset, session, workspace->settings, err) ?:
		history_read(&history, &changeset, NULL, err);

	if (r == 0)
		r = outside_find_in_git(&in_git, session, workspace->settings, err);
	if (r == 0)
		r = freeze_project(&frozen, &workspace->project, workspace->repository,
				   workspace->settings, show_progress, err);
	if (r == 0)
		r = sync_project_tree(&plan, &changeset, &frozen.files, err)
			    ?: history_sync(&history, session, &frozen, err);
	if (r >= 0)
		r = outside_restore_in_git(&in_git, session, err);

	session->now.synced = began;
	/* The new layers are copies of work that was safe, so they must be before they count. */
	if (r >= 0 && syncfs(session->dir) < 0)
		r = fail(err, errno, "cannot write it to disk");
	if (r < 0 || session_save(session, DURABLE, err) < 0)
		return wrap(err, "cannot sync '%s'", session->name);
	show_omissions(&frozen.project.omissions);
	say_synced(session, was_on, &plan);
	report_history(&history);
	return 0;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(session) session = { 0 };
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err)
			?: session_require_stopped(&session, "a sync", err);

	if (r < 0)
		return r;
	if (!session_tree(&session, "project"))
		return refuse(err, EINVAL,
			      "'%s' works on the project itself, so there is nothing to sync",
			      session.name);
	return sync_session(workspace, &session, err);
}

const struct command sync_command = {
	.name = "sync",
	.group = GROUP_HISTORY,
	.summary = "move a stopped session onto the project as it is now",
	.operands = "[NAME]",
	.example = "session sync fix-login",
	.max_names = 1,
	.run = run,
};
