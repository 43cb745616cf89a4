#include "cli/commit.h"

#include "cli/install.h"
#include "cli/queue.h"
#include "cli/review/questions.h"
#include "cli/term/output.h"
#include "cli/term/prompt.h"
#include "cli/view/hint.h"
#include "cli/view/history.h"
#include "cli/view/outside.h"
#include "cli/view/report.h"
#include "session/ops/commit.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static bool session_can_win(const struct commit *commit)
{
	list_each (plan, &commit->plans)
		list_each (conflict, &plan->conflicts)
			if (conflict->keeps_project)
				return false;
	return true;
}

/* The same commit once more, with a further option. */
static char *command_with(const char *name, const struct commit_request *request, const char *test,
			  const char *option)
{
	struct buffer command = { 0 };

	add_commit_command(&command, name, request);
	if (test) {
		buffer_add_text(&command, " --test ");
		buffer_add_shell_word(&command, test);
	}
	buffer_format(&command, " %s%s%s", option, request->ignored ? " --ignored" : "",
		      request->torn ? " --accept-torn" : "");
	list_each (path, &request->allowed) {
		buffer_add_text(&command, " --allow ");
		buffer_add_shell_word(&command, *path);
	}
	list_each (path, &request->paths) {
		buffer_add_text(&command, path == request->paths.at ? " -- " : " ");
		buffer_add_shell_word(&command, *path);
	}
	return command.data;
}

static void hint_at_conflicts(const struct commit *commit, const struct commit_request *request,
			      struct error *err)
{
	const char *name = commit->changeset->session->name;
	const struct settings *settings = commit->changeset->settings;
	const char *test = settings->test;
	const char *flag =
		test && streq(settings_origin(settings, "test", test), FROM_FLAG) ? test : NULL;
	/* A file with markers would fail the test. */
	AUTO_FREE char *markers =
		command_with(name, request, NULL, test ? "--markers --no-test" : "--markers");
	AUTO_FREE char *project = command_with(name, request, flag, "--prefer project");
	AUTO_FREE char *session = command_with(name, request, flag, "--prefer session");

	if (session_can_win(commit))
		hint(err,
		     "'session sync %s' lets the agent resolve that; '%s' lets you; '%s' or '%s' takes a side",
		     name, markers, project, session);
	else
		hint(err, "'%s' keeps the project's side, and applies the rest", project);
}

static void say_settled(const struct commit *commit, const struct plan_options *options)
{
	static const char *const how[] = {
		[STRATEGY_MARKERS] =
			"left for you, between markers or beside a copy named *" ASIDE_SUFFIX,
		[STRATEGY_PROJECT] = "settled for the project",
		[STRATEGY_SESSION] = "settled for the session",
	};
	AUTO_FREE char *lines = commit_conflict_lines(commit);
	size_t count = commit_conflicts(commit);

	if (count && options->strategy != STRATEGY_STOP)
		say("%zu conflict%s %s%s", count, plural(count), how[options->strategy], lines);
}

static void show_left_out(const struct commit *commit, FILE *out)
{
	const struct changeset *changeset = commit->changeset;
	AUTO(report) report = { 0 };

	report_build(&report, changeset, NULL, commit->selection, REPORT_UNSELECTED);
	report_follow_branch(&report, &commit->history);
	report.for_pull_request = commit->request && commit->request->for_pull_request;
	report_print(&report, CHANGE_HELD, changeset->session->name, out);
	report_print(&report, CHANGE_IGNORED, changeset->session->name, out);
	report_print(&report, CHANGE_SKIPPED, changeset->session->name, out);
	show_outside(changeset, out);
}

static void show_released(const struct commit *commit, FILE *out)
{
	AUTO(report) report = { 0 };

	report_build(&report, commit->changeset, NULL, commit->selection, REPORT_RELEASED);
	if (report.len || commit->history.held.len)
		fprintf(out, "%sHeld, and released by you%s:\n", color(out, COLOR_BOLD),
			color(out, COLOR_RESET));
	list_each (row, &report)
		row_print(row, out);
	list_each (path, &commit->history.held) {
		const struct change *change =
			changes_find(&changeset_project_tree(commit->changeset)->changes, *path);

		if (!change || change->class != CHANGE_HELD ||
		    !selection_has(commit->selection, change))
			fprintf(out, "    %s  (in the session's git commits)\n", quote(*path));
	}
}

/* A held change that goes to a branch is released too, though no file of the checkout gets it. */
static void show_held_and_left_out(const struct commit *commit, FILE *out)
{
	commit_select_other_branch(commit, true);
	show_released(commit, out);
	show_left_out(commit, out);
	commit_select_other_branch(commit, false);
}

static void say_stripped(const struct commit *commit)
{
	const struct changeset *changeset = commit->changeset;

	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			if (selection_has(commit->selection, change) && change->stripped)
				say("left off the setuid or setgid bit of '%s'",
				    quote(change->path));
}

static void show_plan(const struct commit *commit)
{
	show_history(&commit->history, stdout);
	for (size_t i = 0; i < commit->plans.len; i++) {
		const struct plan *plan = &commit->plans.at[i];

		list_each (edit, &plan->edits) {
			AUTO_FREE char *path =
				format("%s%s%s", commit->changeset->trees.at[i].prefix, edit->path,
				       S_ISDIR(edit->new.mode ?: edit->old.mode) ? "/" : "");

			if (!change_is_implied(&plan->edits, edit))
				printf("  %c %s%s\n", change_letter(edit), quote(path),
				       strings_search(&plan->merged, edit->path) ? "  (merged)"
										 : "");
		}
	}
	show_held_and_left_out(commit, stdout);
}

static char *summarize_commit(const struct commit *commit)
{
	struct buffer out = { 0 };
	struct tally tally = { 0 };
	size_t merged = 0, in_worktrees = history_count_worktree_files(&commit->history);

	list_each (tree, &commit->changeset->trees)
		list_each (change, &tree->changes)
			if (selection_has(commit->selection, change) &&
			    change->class != CHANGE_STATE && change->class != CHANGE_APPEND &&
			    !change_is_implied(&tree->changes, change))
				tally_add(&tally, change);
	list_each (change, &commit->of_other_branch)
		if (commit->history.branch && !commit->history.had_branch &&
		    !change_is_implied(&changeset_project_tree(commit->changeset)->changes,
				       *change))
			tally_add(&tally, *change);
	list_each (delta, &commit->history.added) {
		tally.added += !delta->old.mode;
		tally.deleted += !delta->new.mode;
		tally.changed += delta->old.mode && delta->new.mode;
	}
	list_each (plan, &commit->plans)
		merged += plan->merged.len;
	tally_describe(&tally, &out);
	if (merged)
		buffer_format(&out, " (%zu merged)", merged);
	if (in_worktrees)
		buffer_format(&out, "%s%zu file%s from worktrees, on %s", out.len ? ", " : "",
			      in_worktrees, plural(in_worktrees),
			      commit->history.worktrees.len == 1 ? "a branch" : "branches");
	return out.data ?: xstrdup("no files of the project");
}

static void say_outcome(const struct commit *commit, const struct plan_options *options)
{
	AUTO_FREE char *summary = summarize_commit(commit);
	const char *name = commit->changeset->session->name;

	if (commit->history.branch && !commit->history.report.len && commit->of_other_branch.len)
		say("the branch '%s' has the work of '%s' already", quote(commit->history.branch),
		    name);
	else
		say("committed '%s': %s", name, summary);
	report_history(&commit->history);
	say_settled(commit, options);
	say_stripped(commit);
	show_held_and_left_out(commit, stderr);
	if (commit->stays)
		say("'%s' stays, since %s", name, commit->stays);
}

static int dry_run(struct commit *commit, const struct plan_options *options, struct error *err)
{
	int r = commit_plan(commit, options, err);

	if (r < 0)
		return r;
	show_plan(commit);
	say_settled(commit, options);
	return commit_check_conflicts(commit, options, err);
}

/* `request` is only for the hints, and is NULL after a review. */
static int commit_and_report(struct workspace *workspace, struct commit *commit,
			     const struct commit_request *request,
			     const struct plan_options *options, bool asks, struct error *err)
{
	const char *name = commit->changeset->session->name;
	int r = options->dry_run ? dry_run(commit, options, err)
				 : commit_apply(commit, options, err);
	bool stopped = r < 0 && err->status == EXIT_STOPPED;

	say_set_aside(&commit->set_aside);
	if (stopped && !err->hint && commit_conflicts(commit)) {
		err->code = ERROR_CONFLICT;
		if (request)
			hint_at_conflicts(commit, request, err);
	} else if (stopped && commit->history.has_conflict) {
		err->code = ERROR_CONFLICT;
	}
	if (r < 0) {
		hint_at_entering(commit->changeset->session, workspace->settings, err);
		return wrap(err, "cannot commit '%s'", name);
	}
	if (options->dry_run)
		return 0;
	say_outcome(commit, options);
	project_unlock(&workspace->project);
	offer_installs(workspace, commit->changeset, commit->selection, asks);
	return workspace_hook(
		workspace, &(struct hook_event){ .hook = HOOK_POST_COMMIT, .session = name }, err);
}

int commit_reviewed(struct workspace *workspace, struct changeset *changeset,
		    struct selection *selection, const struct strings *allowed,
		    struct merge_test *test, struct error *err)
{
	/* Git commits that were made after the changeset was read have been shown to nobody. */
	AUTO(commit)
	commit = { .changeset = changeset,
		   .selection = selection,
		   .allowed = changeset_is_current(changeset) ? allowed : NULL,
		   .check = merge_test_check,
		   .context = test };
	int r = withdraw_failure(changeset->session, err);

	if (r < 0)
		return r;
	r = commit_read_history(&commit, err);
	if (r < 0)
		return hint_at_entering(changeset->session, workspace->settings, err);
	return commit_and_report(workspace, &commit, NULL, &(struct plan_options){ 0 },
				 prompt_is_possible(), err);
}

/* Everything is read anew for each call, since it may have changed during a test. */
static int lock_and_commit(struct merge_test *test, struct session *session,
			   const struct questions *questions, const struct commit_request *asked,
			   const struct plan_options *options, bool asks, struct error *err)
{
	struct workspace *workspace = test->workspace;
	struct commit_request request = *asked;
	AUTO(strings) allowed = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(selection) selection = { 0 };
	AUTO(commit)
	commit = { .changeset = &changeset,
		   .selection = &selection,
		   .check = merge_test_check,
		   .context = test };
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	r = session_reload(session, err);
	if (r < 0)
		return r;
	r = options->dry_run ? 0 : withdraw_failure(session, err);
	if (r < 0)
		return r;
	request.allowed = (struct strings){ 0 };
	strings_extend(&request.allowed, &asked->allowed);
	questions_allow_history(questions, session, &request);
	allowed = request.allowed;
	r = commit_load(&commit, session, workspace->settings, &request, options->dry_run, err);
	if (r < 0)
		return hint_at_entering(session, workspace->settings, err);
	return commit_and_report(workspace, &commit, &request, options, asks, err);
}

static int commit_asking(struct workspace *workspace, const char *name,
			 struct commit_request *request, const struct plan_options *options,
			 bool asks, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(questions) questions = { 0 };
	AUTO(merge_test) test = MERGE_TEST_INIT(workspace);
	int r = workspace_session(workspace, name, &session, err);

	if (r < 0)
		return r;
	if (asks) {
		r = ask_about_held(&questions, workspace, session.name, request, err);
		if (r < 0)
			return r;
	}
	if (!options->dry_run) {
		r = workspace_hook(
			workspace,
			&(struct hook_event){ .hook = HOOK_PRE_COMMIT, .session = session.name },
			err);
		if (r < 0)
			return r;
	}
	for (;;) {
		r = lock_and_commit(&test, &session, &questions, request, options, asks, err);
		if (r != -EINPROGRESS)
			return r;
		r = run_merge_test(&test, &session, err);
		if (r < 0)
			return r;
	}
}

int commit_parse_landing(const struct arguments *args, struct commit_request *request,
			 struct buffer *message, struct error *err)
{
	AUTO(strings) paragraphs = { 0 };

	arg_values(args, "message", &paragraphs);
	list_each (paragraph, &paragraphs)
		buffer_format(message, "%s%s", message->len ? "\n\n" : "", *paragraph);
	if (paragraphs.len && strspn(buffer_text(message), " \t\n") == message->len)
		return misuse(err, "the message of -m is empty");
	request->message = message->data;
	request->branch = arg_value(args, "branch");
	return 0;
}

int commit_requested(struct workspace *workspace, const char *name, struct commit_request *request,
		     const struct plan_options *options, struct error *err)
{
	return commit_asking(workspace, name, request, options,
			     !options->dry_run && prompt_is_possible(), err);
}

int commit_session(struct workspace *workspace, const char *name, struct error *err)
{
	AUTO(commit_request) all = { 0 };

	return commit_requested(workspace, name, &all, &(struct plan_options){ 0 }, err);
}

int commit_unattended(struct workspace *workspace, const char *name, struct error *err)
{
	return commit_asking(workspace, name, &(struct commit_request){ 0 },
			     &(struct plan_options){ 0 }, false, err);
}
