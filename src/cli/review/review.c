/* A review from its start to the commit at its end. */
#include "cli/review/review.h"

#include "cli/commit.h"
#include "cli/queue.h"
#include "cli/review/parts.h"
#include "cli/term/prompt.h"
#include "cli/view/patch.h"
#include "cli/view/pathspec.h"
#include "session/git/repository.h"
#include "session/merge/named.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void review_release(struct review *review)
{
	list_each (choice, &review->choices)
		choice_release(choice);
	free(review->choices.at);
	free(review->lines);
	strings_release(&review->paths);
	history_release(&review->history);
	selection_release(&review->selection);
	report_release(&review->report);
	changeset_release(&review->changeset);
	list_each (snapshot, &review->outdated)
		snapshot_release(snapshot);
	free(review->outdated.at);
}

/* From here on, a running agent can change nothing of what is shown and committed. */
static int copy_shown_files(struct changeset *changeset, struct error *err)
{
	AUTO(selection) shown = { 0 };

	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			selection_set(&shown, &tree->changes, change,
				      is_offered(change) || comes_along(change));
	if (changeset_copy_content(changeset, &shown, err) < 0)
		return error_result(err);
	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			if (selection_has(&shown, change) && change->same_content)
				change->same_content =
					version_same_content(&change->old, &change->new) > 0;
			if (selection_has(&shown, change) && change->class == CHANGE_IGNORED &&
			    change->reason)
				change->class = CHANGE_HELD;
		}
	}
	return 0;
}

static int count_choices(struct review *review, struct error *err)
{
	review->lines = xcalloc(review->choices.len, sizeof(*review->lines));
	for (size_t i = 0; i < review->choices.len; i++)
		review->lines[i].change = review->choices.at[i].change;
	return changes_count_lines(review->lines, review->choices.len, false, err);
}

static int review_load(struct review *review, struct session *session, const struct strings *paths,
		       struct error *err)
{
	struct changeset *changeset = &review->changeset;
	AUTO(strings) unmatched = { 0 };
	int r = changeset_load(changeset, session, review->workspace->settings, err);

	if (r < 0)
		return r;
	r = paths->len ? 0 : history_read(&review->history, changeset, NULL, err);
	if (r < 0)
		return r;
	pathspec_expand(paths, changeset, &review->history, &review->paths, &unmatched);
	if (unmatched.len)
		return misuse(err, "%s", unmatched.at[0]);
	r = copy_shown_files(changeset, err);
	if (r < 0)
		return r;
	review->style = patch_style(true, repository_hash(review->workspace->repository));
	report_build(&review->report, changeset, &review->paths, NULL, REPORT_ALL);
	list_each (row, &review->report)
		if (is_offered(row->change))
			choice_init(list_push(&review->choices), row);
	r = report_check(&review->report, changeset, err);
	if (r < 0)
		return r;
	r = count_choices(review, err);
	if (r < 0)
		return r;
	return answers_restore(review, err);
}

static bool same_stack(const struct stack *a, const struct stack *b)
{
	return a->len == b->len && (!a->len || streq(a->at[0].text, b->at[0].text));
}

/* What was shown are differences from the merge base, so that must be as it was. */
static int lock_and_check_base(struct workspace *workspace, struct review *review,
			       struct error *err)
{
	struct session *session = review->changeset.session;
	int r;

	*list_push(&review->outdated) = take(&session->now);
	r = workspace_lock(workspace, err);
	if (r < 0)
		return r;
	r = session_reload(session, err);
	if (r < 0)
		return r;
	list_each (tree, &review->changeset.trees) {
		struct tree *now = session_tree(session, tree->tree->name);

		if (!now || !same_stack(&now->base, &tree->tree->base)) {
			refuse(err, ESTALE,
			       "'%s' was committed, synced or rolled back during the review",
			       session->name);
			return hint(err, "nothing was changed; 'session review %s' starts again",
				    session->name);
		}
		tree->tree = now;
	}
	return 0;
}

/* A held path that only a commit has, and not the files, has not been asked about yet. */
static int approve_in_history(const struct review *review, const char *path, struct error *err)
{
	const struct change *change =
		changes_find(&changeset_project_tree(&review->changeset)->changes, path);
	AUTO_FREE char *question =
		format("Accept the commits, though one has the HELD path %s", quote(path));
	AUTO(prompt) prompt = { 0 };
	int key;

	if (change)
		return selection_has(&review->selection, change);
	drop_typed_ahead();
	prompt_offer(&prompt, 'y', "bring the commits home");
	prompt_offer(&prompt, 'n', "apply only the files");
	key = prompt_ask(&prompt, question, err);
	return key < 0 ? key : key == 'y';
}

static bool worktrees_await_answer(const struct review *review)
{
	return review->history.worktrees.len && review->worktrees == UNDECIDED;
}

static int review_worktrees(struct review *review, struct error *err)
{
	AUTO(buffer) patches = { 0 };
	AUTO(buffer) visible = { 0 };
	AUTO(prompt) prompt = { 0 };
	int key;

	if (history_patches(&review->history, &patches, err) < 0)
		return error_result(err);
	buffer_add_visible(&visible, buffer_text(&patches), patches.len);
	putchar('\n');
	show_for_prompt(buffer_text(&visible), visible.len);
	prompt_offer(&prompt, 'y', "accept it: it arrives on branches");
	prompt_offer(&prompt, 'n', "reject it: it stays in the session, with all git commits");
	key = prompt_ask(&prompt, "Accept the work in worktrees", err);
	if (key < 0)
		return key;
	review->worktrees = key == 'y' ? ACCEPTED : REJECTED;
	return NEXT_SHOW;
}

/* Commits hold all that the agent did, so they come only if all of that is accepted. */
static int accepts_history(const struct review *review, struct strings *allowed, struct error *err)
{
	if (review->paths.len || !accepts_all_ordinary(review) || review->worktrees == REJECTED)
		return 0;
	list_each (path, &review->history.held) {
		int r = approve_in_history(review, *path, err);

		if (r <= 0)
			return r;
		strings_adopt(allowed, path_join(review->changeset.project->path, *path));
	}
	return 1;
}

/* An agent that has run since may have made commits that nobody has seen. */
static int history_is_as_shown(struct review *review, struct error *err)
{
	const struct history *shown = &review->history;
	AUTO(history) now = { 0 };
	bool same;

	if (session_is_running(review->changeset.session))
		return 0;
	if (streq(review->changeset.write_epoch.text, review->changeset.session->written.id.text))
		return 1;
	if (history_read(&now, &review->changeset, &review->selection, err) < 0)
		return error_result(err);
	same = now.commits.len == shown->commits.len;
	for (size_t i = 0; same && i < now.commits.len; i++)
		same = oid_equal(&now.commits.at[i].id, &shown->commits.at[i].id);
	return same;
}

/* A commit that stops changes nothing, and need not cost the user their answers. */
static int report_stop(struct workspace *workspace, struct error *err)
{
	project_unlock(&workspace->project);
	if (err->status != EXIT_STOPPED)
		return error_result(err);
	say_error(err);
	error_release(err);
	return NEXT_ASK;
}

/* `allowed` is NULL if the git commits are to stay in the session. */
static int test_and_commit(struct review *review, const struct strings *allowed, struct error *err)
{
	struct workspace *workspace = review->workspace;
	AUTO(merge_test) test = MERGE_TEST_INIT(workspace);

	for (;;) {
		int r = lock_and_check_base(workspace, review, err);

		if (r < 0)
			return r;
		r = allowed ? history_is_as_shown(review, err) : 0;
		if (r < 0)
			return r;
		r = commit_reviewed(workspace, &review->changeset, &review->selection,
				    r ? allowed : NULL, &test, err);
		if (r != -EINPROGRESS)
			return r;
		r = run_merge_test(&test, review->changeset.session, err);
		if (r < 0)
			return r;
	}
}

static int commit(struct workspace *workspace, struct review *review, struct error *err)
{
	struct changeset *changeset = &review->changeset;
	const struct hook_event event = { HOOK_PRE_COMMIT, changeset->session->name };
	AUTO(strings) allowed = { 0 };
	int r = review_settle(review, err);
	bool with_history;

	if (r < 0)
		return r;
	if (r == 0)
		return NEXT_SHOW;
	r = accepts_history(review, &allowed, err);
	if (r < 0)
		return r;
	with_history = r;
	if (workspace_hook(workspace, &event, err) < 0)
		return report_stop(workspace, err);
	r = test_and_commit(review, with_history ? &allowed : NULL, err);
	if (r < 0)
		return report_stop(workspace, err);
	/* After an undo, the user wants to be asked again. */
	list_each (choice, &review->choices)
		if (choice_count(choice, ACCEPTED))
			answers_remove(review, choice);
	return NEXT_END;
}

static size_t count_with(const struct review *review, enum answer answer)
{
	size_t count = review->history.worktrees.len && review->worktrees == answer;

	list_each (choice, &review->choices)
		count += choice_count(choice, answer) > 0;
	return count;
}

static bool has_answers(const struct review *review)
{
	list_each (choice, &review->choices)
		if (choice->edited)
			return true;
	return count_with(review, ACCEPTED) || count_with(review, REJECTED);
}

static void accept_ordinary(struct review *review)
{
	if (worktrees_await_answer(review))
		review->worktrees = ACCEPTED;
	list_each (choice, &review->choices)
		if (choice->row->class == CHANGE_ORDINARY)
			choice_answer_rest(choice, 0, ACCEPTED);
}

static void forget_answers(struct review *review)
{
	review->worktrees = UNDECIDED;
	list_each (choice, &review->choices) {
		choice_reset(choice);
		answers_remove(review, choice);
	}
}

static int quit(struct review *review, struct error *err)
{
	list_each (choice, &review->choices)
		if (choice->unsaved && answers_save(review, choice, err) < 0)
			return error_result(err);
	say("nothing was committed; '%s' is as it was%s", review->changeset.session->name,
	    has_answers(review) ? ", and the next review has your answers" : "");
	return NEXT_END;
}

static int revisit(struct review *review, const char *answer, struct error *err)
{
	unsigned long number = strtoul(answer, NULL, 10);

	if (number && number <= review->choices.len)
		return review_one(review, number - 1, err);
	printf("The numbers go from 1 to %zu.\n", review->choices.len);
	return NEXT_ASK;
}

static int ask(struct review *review, struct error *err)
{
	size_t undecided = count_with(review, UNDECIDED);
	bool can_commit = count_with(review, ACCEPTED) ||
			  (!review->choices.len && !review->history.worktrees.len);
	AUTO_FREE char *question =
		format("%s%s%s", undecided ? "Review, accept all, " : "Look again, ",
		       can_commit ? "commit, " : "", "or quit");
	AUTO(prompt) prompt = { .preset = undecided ? 'r' : 0 };

	if (undecided) {
		prompt_offer(&prompt, 'r', "review what has no answer yet");
		prompt_offer(&prompt, 'a', "accept all of that, but for held and ignored paths");
	}
	if (review->choices.len)
		prompt_offer(&prompt, KEY_NUMBER, "review the change with that number");
	if (review->history.worktrees.len)
		prompt_offer(&prompt, 'w', "review the work in worktrees");
	if (can_commit)
		prompt_offer(&prompt, 'c',
			     "commit what is accepted; the rest stays in the session");
	if (has_answers(review))
		prompt_offer(&prompt, 'f', "forget your answers and edits, and start again");
	prompt_offer(&prompt, 'q', "quit, and commit nothing");
	switch (prompt_ask(&prompt, question, err)) {
	case 'r':
		if (review_undecided(review, err) < 0)
			return error_result(err);
		return worktrees_await_answer(review) && count_with(review, UNDECIDED) == 1
			       ? review_worktrees(review, err)
			       : NEXT_SHOW;
	case 'w':
		return review_worktrees(review, err);
	case 'a':
		accept_ordinary(review);
		return NEXT_SHOW;
	case KEY_NUMBER:
		return revisit(review, prompt.answer.data, err);
	case 'c':
		/* No branch arrives unseen. */
		if (worktrees_await_answer(review) && accepts_all_ordinary(review) &&
		    review_worktrees(review, err) < 0)
			return error_result(err);
		return commit(review->workspace, review, err);
	case 'f':
		forget_answers(review);
		return NEXT_SHOW;
	case 'q':
		return quit(review, err);
	default:
		return error_result(err);
	}
}

static void hint_at_comments(const struct review *review, const char *name)
{
	if (!review->comments)
		return;
	if (session_exists(&review->workspace->project, name))
		hint_at_resume_with_comments(name, review->comments);
	else
		say("your comments went to the trash with '%s', since you committed all of it",
		    name);
}

int review_paths(struct workspace *workspace, const char *name, const struct strings *paths,
		 struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(review) review = { .workspace = workspace };
	int next = NEXT_SHOW;

	named_refresh();
	if (workspace_session(workspace, name, &session, err) < 0 ||
	    review_load(&review, &session, paths, err) < 0)
		return error_result(err);
	/* The copies are for maintenance to reclaim. */
	workspace->wrote |= changeset_has_scratch(&review.changeset);
	if (!review.report.len && history_is_empty(&review.history)) {
		say("'%s' has no changes", session.name);
		return 0;
	}
	while (next >= 0 && next != NEXT_END) {
		if (next == NEXT_SHOW)
			show_overview(&review);
		next = ask(&review, err);
	}
	hint_at_comments(&review, session.name);
	return next < 0 ? next : 0;
}

int review_session(struct workspace *workspace, const char *name, struct error *err)
{
	return review_paths(workspace, name, &(struct strings){ 0 }, err);
}
