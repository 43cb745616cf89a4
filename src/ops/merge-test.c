#include "session/ops/merge-test.h"

#include "session/git/from.h"
#include "session/merge/classify.h"
#include "session/ops/packages.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <fnmatch.h>
#include <sys/file.h>

#define NAME_PREFIX "test-of-"
/* In a test's session. The commit has it locked until it removes the session. */
#define OWNER_FILE "test-owner"

/* The names of files that declare a project's packages. */
static const char *const manifests[] = {
	"*.lock",	  "*.lockb",
	"*-lock.*",	  "npm-shrinkwrap.json",
	"package.json",	  "deno.json*",
	"pyproject.toml", "setup.py",
	"setup.cfg",	  "*requirements*.txt",
	"Pipfile",	  "environment.y*ml",
	"go.mod",	  "Cargo.toml",
	"Gemfile",	  "composer.json",
	"mix.exs",	  "pubspec.yaml",
};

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

static bool changes_manifest(const struct commit *commit)
{
	list_each (change, &changeset_project_tree(commit->changeset)->changes) {
		if (change->rebuildable || !selection_has(commit->selection, change))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(manifests); i++)
			if (fnmatch(manifests[i], path_name(change->path), 0) == 0)
				return true;
	}
	return false;
}

/* The directories of packages that the agent changed, where `result` has a place for them. */
static void list_package_dirs(const struct changes *changes, const struct view *result,
			      struct strings *dirs)
{
	list_each (change, changes) {
		AUTO_FREE char *dir = NULL, *parent = NULL;
		struct version place;

		if (change->rebuildable != REBUILDABLE_PACKAGES ||
		    (dirs->len && path_within(change->path, dirs->at[dirs->len - 1])))
			continue;
		dir = xstrndup(change->path, change->ignored_dir ?: strlen(change->path));
		parent = path_parent(dir);
		if (!*parent || (view_find(result, parent, &place) == 0 && S_ISDIR(place.mode)))
			strings_adopt(dirs, take(&dir));
	}
}

static bool is_in_dirs(struct change *change, void *context)
{
	const struct strings *dirs = context;

	list_each (dir, dirs)
		if (path_within(change->path, *dir))
			return true;
	return false;
}

/*
 * The agent's packages stand in for the install that follows the commit. Each directory is taken
 * whole, since a mix of two installs is neither. Work that declares no package gets none, or it
 * would pass with one that nobody else will have.
 */
static int add_packages(struct merge_test *test, const struct commit *commit, struct stack *files,
			struct error *err)
{
	const struct tree_changes *tree = changeset_project_tree(commit->changeset);
	struct project *project = commit->changeset->project;
	AUTO(changes) packages = { 0 };
	AUTO(strings) dirs = { 0 };
	AUTO(view) result = { 0 };
	int r;

	if (!changes_manifest(commit))
		return 0;
	r = stack_view(project, files, &result, err);
	if (r < 0)
		return r;
	list_package_dirs(&tree->changes, &result, &dirs);
	if (!dirs.len)
		return 0;
	r = changes_between(&packages, &result, &tree->own, err);
	if (r < 0)
		return r;
	changes_filter(&packages, is_in_dirs, &dirs);
	test->has_packages = true;
	return changes_push_layer(&packages, NULL, KEEP_TIMES, project, files, err);
}

static int own_session(struct merge_test *test, const struct session *session, struct error *err)
{
	int r = test->owner = tree_open(session->dir, OWNER_FILE, O_RDWR | O_CREAT);

	if (r >= 0)
		r = lock_fd(test->owner, LOCK_EX);
	return r < 0 ? fail(err, -r, "cannot lock the session '%s'", session->name) : 0;
}

/*
 * The result is the session's merge base too, so it has no changes that could be committed by
 * mistake. It is confined as the tested session is.
 */
static int create_session(struct merge_test *test, const struct commit *commit,
			  const struct frozen *frozen, struct error *err)
{
	const struct session *tested = commit->changeset->session;
	AUTO_FREE char *like = format(NAME_PREFIX "%.*s", SESSION_NAME_MAX / 2, tested->name);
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
	test->has_packages = session_has_system(tested);
	r = add_packages(test, commit, &tree->base, err);
	if (r < 0)
		return r;
	tree->own = stack_copy(&tree->base);
	r = stack_grow(session.project, &tree->own, err);
	if (r < 0)
		return r;
	r = session_inherit_system(&session, tested, err);
	if (r < 0)
		return r;
	r = own_session(test, &session, err);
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
	/* A pull request pushes the branch, even if the commit adds nothing to it. */
	if (commit->history.had_branch && commit->request && commit->request->for_pull_request)
		return true;
	if (commit->history.branch)
		return !history_is_empty(&commit->history);
	return session_tree(commit->changeset->session, "project") && commit->plans.at[0].edits.len;
}

int merge_test_check(struct commit *commit, void *context, struct error *err)
{
	struct merge_test *test = context;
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
	r = create_session(test, commit, &frozen, err);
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
	close_fd(&test->owner);
	if (r < 0 || !session_exists(project, name) || session_name_is_running(project, name))
		return r;
	return session_purge(project, name, err);
}

static bool is_abandoned(const struct project *project, const char *name)
{
	AUTO_FREE char *path = path_join(name, OWNER_FILE);
	AUTO_FD int owner = tree_open(project->sessions, path, O_RDONLY);

	return owner >= 0 && lock_fd(owner, LOCK_SH | LOCK_NB) == 0 &&
	       !session_name_is_running(project, name);
}

void merge_test_remove_abandoned(struct project *project)
{
	AUTO(strings) names = { 0 };

	tree_list_path(project->sessions, "", &names);
	list_each (name, &names) {
		AUTO(error) later = { 0 };

		/* Under the lock it is asked again, since the name may be another test's by then.
		 */
		if (skip_prefix(*name, NAME_PREFIX) && is_abandoned(project, *name) &&
		    project_lock_and_recover(project, &later) == 0 && is_abandoned(project, *name))
			session_purge(project, *name, &later);
	}
	project_unlock(project);
}

void merge_test_release(struct merge_test *test)
{
	close_fd(&test->owner);
	free(test->name);
	free(test->moved);
	stack_release(&test->files);
}
