#include "session/ops/commit.h"

#include "ops/unmerged.h"
#include "session/journal/journal.h"
#include "session/merge/named.h"
#include "session/ops/checkpoint.h"
#include "session/ops/merge-base.h"
#include "session/ops/outside.h"
#include "session/ops/sync.h"
#include "session/sandbox/control.h"
#include "session/store/editors.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

static void forget_plans(struct commit *commit)
{
	list_each (plan, &commit->plans)
		plan_release(plan);
	free(take(&commit->plans).at);
}

void commit_release(struct commit *commit)
{
	forget_plans(commit);
	history_release(&commit->history);
	free(commit->command);
	free(commit->of_other_branch.at);
	strings_release(&commit->set_aside);
}

/*
 * The history saves these changes in git, and the session then counts them as committed, so both
 * must find them selected. The planner and the merge base must not, since no file gets them.
 */
void commit_select_other_branch(const struct commit *commit, bool selected)
{
	list_each (change, &commit->of_other_branch)
		selection_set(commit->selection,
			      &changeset_project_tree(commit->changeset)->changes, *change,
			      selected);
}

static void add_option(struct buffer *out, const char *option, const char *value)
{
	if (!value)
		return;
	buffer_format(out, " %s ", option);
	buffer_add_shell_word(out, value);
}

void add_commit_command(struct buffer *out, const char *name, const struct commit_request *request)
{
	buffer_format(out, "session %s %s", request->for_pull_request ? "pr" : "commit", name);
	add_option(out, "-m", request->message);
	add_option(out, "--branch", request->branch);
	list_each (branch, &request->onto)
		add_option(out, "--onto", *branch);
}

static struct landing landing_of(const struct commit *commit)
{
	const struct commit_request *request = commit->request;
	struct landing landing = { .is_partial = !commit->allowed, .command = commit->command };

	if (request) {
		landing.message = request->message;
		landing.branch = request->branch;
		landing.on_a_branch = request->for_pull_request;
		landing.onto = &request->onto;
	}
	return landing;
}

int commit_read_history(struct commit *commit, struct error *err)
{
	const struct landing landing = landing_of(commit);
	struct changeset *changeset = commit->changeset;
	int r;

	commit_select_other_branch(commit, true);
	commit->of_other_branch.len = 0;
	history_release(&commit->history);
	if (changeset->session->direct &&
	    (landing.message || landing.branch || landing.on_a_branch))
		return refuse(
			err, EINVAL,
			"'%s' works on the project itself, so its work cannot be told from yours",
			changeset->session->name);
	if (!session_tree(changeset->session, "project"))
		return 0;
	r = history_read_to_land(&commit->history, changeset, commit->selection, &landing, err);
	if (r < 0)
		return r;
	list_each (change, &changeset_project_tree(changeset)->changes)
		if (selection_has(commit->selection, change) &&
		    history_keeps_out(&commit->history, change->path))
			*list_push(&commit->of_other_branch) = change;
	return 0;
}

int commit_load(struct commit *commit, struct session *session, const struct settings *settings,
		const struct commit_request *request, bool dry_run, struct error *err)
{
	bool pauses = !dry_run && session_is_running(session);
	AUTO(pause) pause = PAUSE_INIT;
	struct buffer command = { 0 };
	int r;

	commit->allowed = request->paths.len ? NULL : &request->allowed;
	commit->request = request;
	add_commit_command(&command, session->name, request);
	commit->command = command.data;
	named_refresh();
	if (pauses) {
		r = sandbox_pause(&pause, session, err);
		if (r < 0)
			return r;
	}
	r = changeset_load(commit->changeset, session, settings, err);
	if (r < 0)
		return r;
	r = changeset_select(commit->changeset, request, commit->selection, err);
	if (r < 0)
		return r;
	r = commit_read_history(commit, err);
	if (r < 0)
		return r;
	return pauses ? changeset_copy_content(commit->changeset, commit->selection, err) : 0;
}

static void swap_amendments(struct changes *changes)
{
	list_each (change, changes)
		if (change->amended)
			swap(&change->new, change->amended);
}

/*
 * The session's build knew nothing of what the user has edited since the freeze. Dated no later
 * than that, its output is older than each such edit, and so the next build makes it again.
 */
static void date_ignored(struct changes *changes, int64_t frozen)
{
	list_each (change, changes) {
		if (change->class != CHANGE_IGNORED && !change->ignored_dir)
			continue;
		/* A file's time can lag the clock, and a coarse filesystem rounds it down. */
		change->new.mtime = MIN(change->new.mtime, frozen - 2 * NANOSECONDS);
		change->new.keeps_mtime = true;
	}
}

int commit_plan(struct commit *commit, const struct plan_options *options, struct error *err)
{
	struct changeset *changeset = commit->changeset;
	const struct strings *onto = landing_of(commit).onto;
	int r = history_check(&commit->history, commit->allowed, err);

	forget_plans(commit);
	commit_select_other_branch(commit, false);
	if (r < 0)
		return r;
	r = history_check_onto(&commit->history, changeset, onto, err);
	if (r < 0)
		return r;
	r = history_check_branches(changeset, commit->selection, onto, err);
	if (r < 0)
		return r;
	for (size_t i = 0; i < changeset->trees.len; i++) {
		struct tree_changes *tree = &changeset->trees.at[i];

		selection_complete(commit->selection, &tree->changes);
		date_ignored(&tree->changes, changeset->session->now.synced);
		swap_amendments(&tree->changes);
		r = plan_commit(list_push(&commit->plans), changeset, tree, commit->selection,
				options, err);
		swap_amendments(&tree->changes);
		if (r < 0)
			return r;
	}
	commit_select_other_branch(commit, true);
	r = sync_check_resolved(changeset, commit->selection, err);
	commit_select_other_branch(commit, false);
	return r;
}

size_t commit_conflicts(const struct commit *commit)
{
	size_t count = 0;

	list_each (plan, &commit->plans)
		count += plan->conflicts.len;
	return count;
}

void add_conflict_lines(struct buffer *out, const char *prefix, const struct plan *plan)
{
	size_t width = 0;

	list_each (conflict, &plan->conflicts)
		width = MAX(width, MIN(strlen(quote(conflict->path)), 40));
	list_each (conflict, &plan->conflicts)
		buffer_format(out, "\n  %s%-*s  %s", quote(prefix), (int)width,
			      quote(conflict->path), conflict->reason);
}

char *commit_conflict_lines(const struct commit *commit)
{
	struct buffer lines = { 0 };

	for (size_t i = 0; i < commit->plans.len; i++)
		add_conflict_lines(&lines, commit->changeset->trees.at[i].prefix,
				   &commit->plans.at[i]);
	return lines.data;
}

int commit_check_conflicts(const struct commit *commit, const struct plan_options *options,
			   struct error *err)
{
	AUTO_FREE char *lines = commit_conflict_lines(commit);
	size_t count = commit_conflicts(commit);

	if (!count || options->strategy != STRATEGY_STOP)
		return 0;
	return stop(err, "%zu file%s conflict%s with changes in the project%s", count,
		    plural(count), count == 1 ? "s" : "", lines);
}

/* A review can accept only some hunks of a file, and an agent can write to a file after the copy.
 */
static bool is_partly_accepted(const struct changeset *changeset, const struct tree_changes *tree,
			       const struct change *change)
{
	struct version own;

	if (!change->new.mode || change->new.root != changeset->scratch)
		return false;
	return view_find(&tree->own, change->path, &own) < 0 ||
	       (own.mode ^ change->new.mode) & ACCESSPERMS ||
	       version_same_content(&own, &change->new) <= 0;
}

static const char *why_change_stays(const struct commit *commit, const struct tree_changes *tree,
				    const struct change *change)
{
	if (selection_has(commit->selection, change))
		return is_partly_accepted(commit->changeset, tree, change) ? "it has other changes"
									   : NULL;
	if (change_is_implied(&tree->changes, change))
		return NULL;
	switch (change->class) {
	case CHANGE_HELD:
		return "it has held changes";
	case CHANGE_IGNORED:
		return change->rebuildable ? NULL : "it has ignored files";
	case CHANGE_SKIPPED:
		return NULL;
	default:
		return "it has other changes";
	}
}

static const char *why_session_stays(const struct commit *commit)
{
	const struct changeset *changeset = commit->changeset;
	const struct session *session = changeset->session;
	const char *reason;

	if (landing_of(commit).on_a_branch)
		return "its pull request may need more work";
	if (session_is_running(session))
		return "it is running";
	if (session_is_open(session))
		return "an editor has it open";
	if (session_has_late_saves(session))
		return "an editor's last saves may not have reached it; opening it lists them";
	if (!changeset_is_current(changeset))
		return "it has run since its changes were read";
	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			if ((reason = why_change_stays(commit, tree, change)))
				return reason;
	if (commit->history.leaves_work)
		return "it has work that no commit takes";
	if (outside_has_files(changeset->session, changeset->settings))
		return "it has files outside the project";
	if (checkpoint_find(session, NULL))
		return "it has checkpoints";
	return commit->allowed ? NULL : "only part of it was asked for";
}

/*
 * The merge base gets the session's version of each file, never the merged version. Otherwise the
 * next commit would take the user's part of the merge for something that the agent had removed.
 */
static int grow_merge_base(struct commit *commit, struct journal *journal, struct error *err)
{
	struct changeset *changeset = commit->changeset;
	int r;

	list_each (tree, &changeset->trees)
		if (selection_has_any(commit->selection, &tree->changes) &&
		    merge_base_accept(tree, commit->selection, journal, err) < 0)
			return error_result(err);
	r = history_accept(&commit->history, &journal->entry.stacked, err);
	if (r < 0)
		return r;
	return merge_base_save_session(journal, changeset->session, err);
}

static bool leaves_ignored(const struct commit *commit)
{
	list_each (tree, &commit->changeset->trees)
		list_each (change, &tree->changes)
			if (change->class == CHANGE_IGNORED &&
			    !selection_has(commit->selection, change))
				return true;
	return false;
}

static int write_and_run_journal(struct commit *commit, struct journal *journal, struct error *err)
{
	struct changeset *changeset = commit->changeset;
	int r = history_stage(&commit->history, journal->dir, err);

	if (r < 0)
		return r;
	commit_select_other_branch(commit, false);
	journal->entry.owner = changeset->session->id;
	journal->entry.ends_session = !commit->stays;
	for (size_t i = 0; i < changeset->trees.len; i++) {
		r = steps_add(&journal->steps, changeset->project,
			      changeset->trees.at[i].tree->source, &commit->plans.at[i].edits, err);
		if (r < 0)
			return r;
	}
	if (commit->plans.len) {
		r = unmerged_stage(&commit->plans.at[0], changeset->project, journal->dir, err);
		if (r < 0)
			return r;
	}
	/* A session that ends may be reopened, to commit what git ignores. */
	if (commit->stays || leaves_ignored(commit)) {
		r = grow_merge_base(commit, journal, err);
		if (r < 0)
			return r;
	}
	r = forks_accept(changeset, commit->selection, journal, err);
	if (r < 0)
		return r;
	return journal_run(journal, err);
}

/* Such a commit would only use up an undo. */
static bool changes_nothing(const struct commit *commit)
{
	commit_select_other_branch(commit, false);
	list_each (tree, &commit->changeset->trees)
		if (selection_has_any(commit->selection, &tree->changes))
			return false;
	return commit->stays && history_is_empty(&commit->history);
}

/* Returns -ESTALE, with nothing changed, if the project changed after it was read for the plan. */
static int try_commit(struct commit *commit, const struct plan_options *options, struct error *err)
{
	struct changeset *changeset = commit->changeset;
	AUTO(journal) journal = { 0 };
	int r = commit_plan(commit, options, err);

	if (r < 0)
		return r;
	r = commit_check_conflicts(commit, options, err);
	if (r < 0)
		return r;
	commit_select_other_branch(commit, true);
	commit->stays = why_session_stays(commit);
	r = commit->check ? commit->check(commit, commit->context, err) : 0;
	if (r < 0 || changes_nothing(commit))
		return r;
	commit_select_other_branch(commit, true);
	r = journal_begin(&journal, changeset->project, ACTION_COMMIT, changeset->session->name,
			  err);
	if (r < 0)
		return r;
	r = write_and_run_journal(commit, &journal, err);
	strings_extend(&commit->set_aside, &journal.kept);
	if (r < 0)
		snapshot_unstack(&changeset->session->now, &journal.entry.stacked);
	return r;
}

/* After a conflict or before a test: the next sync is to bring in what the work was merged with. */
static void note_branch_to_sync_with(struct commit *commit, const char *branch)
{
	struct session *session = commit->changeset->session;
	AUTO(error) unsaved = { 0 };
	AUTO(strings) note = { 0 };

	if (!branch && !session_note(session, NOTE_GIT_SYNC_WITH)->len)
		return;
	if (branch)
		strings_add(&note, branch);
	session_set_note(session, NOTE_GIT_SYNC_WITH, &note);
	session_save(session, DURABLE, &unsaved);
}

int commit_apply(struct commit *commit, const struct plan_options *options, struct error *err)
{
	note_branch_to_sync_with(commit, NULL);
	for (int attempt = 1;; attempt++) {
		int r = try_commit(commit, options, err);

		if (r == -EINPROGRESS || (r < 0 && commit->history.has_conflict))
			note_branch_to_sync_with(commit, history_shared_branch(&commit->history));
		if (r != -ESTALE)
			return r;
		if (attempt == COMMIT_ATTEMPTS)
			break;
		r = commit_read_history(commit, err);
		if (r < 0)
			return r;
	}
	stop(err, "%s, each of %d times", err->message, COMMIT_ATTEMPTS);
	return hint(err, "nothing was changed; commit again when nothing else writes to it");
}
