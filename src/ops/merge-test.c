#include "session/ops/merge-test.h"

#include "session/git/from.h"
#include "session/merge/classify.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

static bool is_in_git_dir(const char *path)
{
	return strstr(path, "/.git/") || has_suffix(path, "/.git");
}

/* A log or a build that goes on in the project must not hold every commit up. */
static bool matters(const struct commit *commit, const struct change *change)
{
	struct classifier *classifier = changeset_project_tree(commit->changeset)->classifier;

	if (!classifier || changes_find(&commit->plans.at[0].edits, change->path))
		return true;
	if (is_in_git_dir(change->path))
		return false;
	if (S_ISDIR(change->new.mode ?: change->old.mode))
		return !classifier_overlooks(classifier, change->path, true);
	return !classifier_ignores(classifier, change->path);
}

/* Sets `moved`, or leaves it NULL if `files` are what was tested. */
static int find_move(struct merge_test *test, const struct commit *commit,
		     const struct stack *files, struct error *err)
{
	struct project *project = commit->changeset->project;
	AUTO(view) tested = { 0 }, now = { 0 };
	AUTO(changes) changes = { 0 };
	int r = stack_view(project, &test->files, &tested, err);

	if (r < 0)
		return r;
	r = stack_view(project, files, &now, err);
	if (r < 0)
		return r;
	r = changes_between(&changes, &tested, &now, err);
	if (r < 0)
		return r;
	free(take(&test->moved));
	list_each (change, &changes)
		if (!test->moved && matters(commit, change))
			test->moved = xstrdup(change->path);
	return 0;
}

/*
 * The result is the session's merge base too. So if a kill leaves the session behind, it has no
 * changes that could be committed by mistake. It is confined as the tested session is.
 */
static int create_session(struct merge_test *test, const struct session *tested,
			  const struct frozen *frozen, struct error *err)
{
	AUTO_FREE char *like = format("test-of-%.*s", SESSION_NAME_MAX / 2, tested->name);
	AUTO_FREE char *name = NULL;
	AUTO(session) session = { 0 };
	struct tree *tree;
	int r;

	/* A name that is cut may end in a way that no name may. */
	for (char *dot = like; (dot = strchr(dot, '.'));)
		*dot = '-';
	name = session_free_name(tested->project, like);
	r = session_create(&session, tested->project, name, err);
	if (r < 0)
		return r;
	r = frozen_add_trees(frozen, &session, err);
	if (r < 0)
		return r;
	tree = session_tree(&session, "project");
	stack_release(&tree->base);
	stack_release(&tree->own);
	tree->base = stack_copy(&test->files);
	tree->own = stack_copy(&test->files);
	r = stack_grow(session.project, &tree->own, err);
	if (r < 0)
		return r;
	session_set_note(&session, NOTE_FLAGS, session_note(tested, NOTE_FLAGS));
	session_set_note(&session, NOTE_ALLOWED_HOSTS, session_note(tested, NOTE_ALLOWED_HOSTS));
	r = session_save(&session, VOLATILE, err);
	if (r < 0)
		return r;
	test->name = take(&name);
	return 0;
}

/*
 * The plan's own edits, on the project as it is now; new times make a build notice them. Work that
 * goes to a branch is tested in a clean checkout of that branch's new commit.
 */
static int make_result(struct workspace *workspace, struct commit *commit, struct frozen *frozen,
		       struct stack *files, struct error *err)
{
	const struct changes *edits = &commit->plans.at[0].edits;
	struct project *project = &workspace->project;
	struct from tip = { 0 };
	int r = commit->history.branch ? history_import_tip(&commit->history, &tip.commit, err) : 0;

	if (r < 0)
		return r;
	/* A freeze shares any walk since this moment, and the walk before the test will not do. */
	project->opened = clock_now(CLOCK_REALTIME);
	r = freeze_project(frozen, project, workspace->repository, workspace->settings, NULL, err);
	if (r < 0)
		return r;
	r = from_apply(&tip, frozen, project, workspace->repository, workspace->settings, err);
	if (r < 0)
		return r;
	*files = stack_copy(&frozen->files);
	return commit->history.branch
		       ? 0
		       : changes_push_layer(edits, NULL, FRESH_TIMES, project, files, err);
}

static bool has_result(const struct commit *commit)
{
	if (commit->history.branch)
		return !history_is_empty(&commit->history);
	return session_tree(commit->changeset->session, "project") && commit->plans.at[0].edits.len;
}

int merge_test_check(struct commit *commit, void *context, struct error *err)
{
	struct merge_test *test = context;
	const struct session *session = commit->changeset->session;
	AUTO(frozen) frozen = { 0 };
	AUTO(stack) files = { 0 };
	int r;

	if (!test->workspace->settings->test || !has_result(commit))
		return 0;
	r = make_result(test->workspace, commit, &frozen, &files, err);
	if (r < 0)
		return r;
	if (test->passed) {
		r = find_move(test, commit, &files, err);
		if (r < 0 || !test->moved)
			return r;
	}
	if (test->runs == COMMIT_ATTEMPTS) {
		stop(err, "files changed during each of %d runs of the test; the last was '%s'",
		     COMMIT_ATTEMPTS, quote(test->moved));
		return hint(err, "nothing was changed; commit again when nothing writes to them");
	}
	swap(&test->files, &files);
	test->passed = false;
	r = create_session(test, session, &frozen, err);
	if (r < 0)
		return r;
	return refuse(err, EINPROGRESS, "the merged result has not been tested");
}

int merge_test_end(struct merge_test *test, bool passed, struct error *err)
{
	struct project *project = &test->workspace->project;
	AUTO_FREE char *name = take(&test->name);
	int r = workspace_lock(test->workspace, err);

	test->runs++;
	test->passed = passed;
	if (r < 0 || !session_exists(project, name) || session_name_is_running(project, name))
		return r;
	return session_purge(project, name, err);
}

void merge_test_release(struct merge_test *test)
{
	free(test->name);
	free(test->moved);
	stack_release(&test->files);
}
