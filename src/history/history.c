/* Reading a session's history, module by module. */
#include "history/import.h"
#include "session/config/policy.h"
#include "session/git/branch.h"
#include "session/git/queries.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void remove_layer(struct landing *landing, struct id layer)
{
	if (*layer.text)
		tree_remove(landing->project->layers, layer.text);
}

static void forget_homecomings(struct landing *landing)
{
	list_each (home, &landing->homecomings)
		homecoming_release(home);
	free(take(&landing->homecomings).at);
}

static void landing_free(struct landing *landing)
{
	if (!landing)
		return;
	forget_homecomings(landing);
	remove_layer(landing, landing->scratch);
	for (size_t i = 0; i < SURVEYED_TREES; i++) {
		remove_layer(landing, landing->pins[i]);
		stack_release(&landing->pinned[i]);
	}
	survey_release(&landing->survey);
	strings_release(&landing->ignored);
	policy_free(landing->policy);
	git_queries_free(landing->queries);
	aliases_release(&landing->aliases);
	free(landing->problem);
	free(landing);
}

void history_release(struct history *history)
{
	list_each (commit, &history->commits) {
		free(commit->author);
		free(commit->subject);
		free(commit->repository);
	}
	free(history->commits.at);
	list_each (worktree, &history->worktrees) {
		free(worktree->path);
		free(worktree->branch);
		deltas_release(&worktree->changes);
	}
	free(history->worktrees.at);
	strings_release(&history->notices);
	strings_release(&history->held);
	strings_release(&history->report);
	strings_release(&history->hints);
	landing_free(history->landing);
	*history = (struct history){ 0 };
}

/* The copy cannot change under a running agent, and has nothing in it but refs and indexes. */
static int pin_refs(struct landing *landing, const struct repo *repo, struct error *err)
{
	const struct tree_survey *tree = &landing->survey.trees[repo->tree];
	const struct view *own = &layout_sides(&landing->survey.layout, repo)->own;
	struct id *pin = &landing->pins[repo->tree];
	int layer;

	if (*pin->text)
		return 0;
	layer = layer_create_over(landing->project, &tree->base, pin, err);
	if (layer < 0)
		return layer;
	landing->pinned[repo->tree] = stack_copy(&tree->base);
	stack_push(&landing->pinned[repo->tree], *pin);
	return changes_write_layer(&tree->state, NULL, KEEP_TIMES, own, layer, err);
}

/* Git opens whatever lies there, and would wait on a FIFO for ever. */
static int check_fit(const struct landing *landing, const struct repo *repo, struct error *err)
{
	const char *unfit = survey_unfit(&landing->survey, repo);
	AUTO(changes) objects = { 0 };
	int r = survey_below(&landing->survey, repo, "objects", &objects, err);

	list_each (change, &objects)
		if (change->new.mode && !S_ISREG(change->new.mode) && !S_ISDIR(change->new.mode))
			unfit = unfit ?: change->path;
	return unfit ? refuse(err, EINVAL, "git would not have made '%s'", quote(unfit)) : r;
}

/* A submodule's files belong to a branch of the repository around it. A nested one's do not. */
static bool is_submodule(const struct repo *repo)
{
	AUTO_FREE char *usual = path_join(repo->work_tree, ".git");

	return !repo->is_new && !repo_is_linked(repo) &&
	       (repo->tree == TREE_GIT || !streq(repo->git_dir, usual));
}

static bool keeps_out(const struct landing *landing, const char *path)
{
	list_each (repo, &landing->survey.layout.repos) {
		if (!path_within(path, repo->work_tree))
			continue;
		list_each (home, &landing->homecomings)
			if (home->repo == repo)
				return home->keeps_out;
		if (!is_submodule(repo))
			break;
	}
	return false;
}

static bool has_changes_below(const struct landing *landing, const char *dir)
{
	list_each (change, &landing->changeset->trees.at[0].changes)
		if (path_within(change->path, dir))
			return true;
	return false;
}

static int open_queries(struct landing *landing, struct error *err)
{
	return landing->queries
		       ? 0
		       : git_queries_open(&landing->queries, landing->changeset->session, err);
}

/* A repository goes where its files go, and those may be ignored. */
static int is_ignored(struct landing *landing, const struct repo *repo, struct error *err)
{
	AUTO_FREE char *entry = path_join(repo->work_tree, ".git");
	size_t len;
	int r = open_queries(landing, err);

	if (r < 0 || !git_ignores(landing->queries, entry, true, &len))
		return r;
	list_each (change, &landing->changeset->trees.at[0].changes)
		if (selection_has(landing->selection, change) &&
		    path_within(change->path, repo->work_tree))
			return 0;
	return 1;
}

/* A repository inside a worktree is named with what else that worktree leaves out. */
static bool is_left_out(const struct landing *landing, const struct repo *repo)
{
	return strings_contain(&landing->ignored, repo->work_tree) ||
	       layout_in_checkout(&landing->survey.layout, repo->work_tree);
}

/* The refs of a repository that stays in the session must not count as landed. */
static bool lies_outside(struct change *change, void *dir)
{
	return !path_within(change->path, dir);
}

static int leave_out_ignored(struct landing *landing, struct error *err)
{
	list_each (repo, &landing->survey.layout.repos) {
		int r = 0;

		if (*repo->work_tree && !is_left_out(landing, repo) &&
		    survey_is_pending(&landing->survey, repo))
			r = is_ignored(landing, repo, err);
		if (r < 0)
			return r;
		if (r > 0)
			strings_add(&landing->ignored, repo->work_tree);
		if (!is_left_out(landing, repo))
			continue;
		changes_filter(&landing->survey.trees[repo->tree].state, lies_outside,
			       repo->git_dir);
	}
	return 0;
}

static void list_linked_branches(struct homecoming *home, const struct landing *landing)
{
	const struct repo *repo = home->repo;
	const struct stack *pinned = &landing->pinned[repo->tree];

	list_each (other, &landing->survey.layout.repos) {
		AUTO_FREE char *branch = NULL;

		if (repo_is_linked(other) && other->tree == repo->tree &&
		    streq(other->common_dir, repo->common_dir) &&
		    survey_is_pending(&landing->survey, other))
			branch = stack_branch(landing->changeset->session, other, pinned);
		if (branch)
			strings_adopt(&home->linked_branches, format(BRANCHES "%s", branch));
	}
}

static int read_repo(struct landing *landing, const struct repo *repo, struct error *err)
{
	bool nested_out = keeps_out(landing, repo->work_tree);
	AUTO(deltas) staged = { 0 };
	struct homecoming *home;
	int r;

	if (is_left_out(landing, repo))
		return 0;
	survey_staged(&landing->survey, repo, &staged);
	if (!staged.len && !survey_is_pending(&landing->survey, repo) &&
	    !(nested_out && has_changes_below(landing, repo->work_tree)))
		return 0;
	landing->unfinished = landing->unfinished ?: survey_unfinished(&landing->survey, repo);
	home = list_push(&landing->homecomings);
	*home = (struct homecoming){ .repo = repo, .nested_out = nested_out };
	home->staged = take(&staged);
	r = check_fit(landing, repo, err);
	if (r >= 0)
		r = pin_refs(landing, repo, err);
	if (r >= 0 && !*landing->scratch.text)
		r = layer_create(landing->project, S_IRWXU, &landing->scratch, err);
	if (r >= 0)
		r = open_queries(landing, err);
	if (r < 0)
		return r;
	list_linked_branches(home, landing);
	r = homecoming_read(home, landing, err);
	return r < 0 ? r : homecoming_choose(home, landing, err);
}

/* A module's course depends on those around it, and its commits on those of the ones inside. */
static void read_repos(struct landing *landing)
{
	AUTO(error) err = { 0 };
	size_t count;

	list_each_reverse (repo, &landing->survey.layout.repos) {
		if (read_repo(landing, repo, &err) < 0) {
			if (*repo->work_tree)
				error_add_context(&err, "in '%s'", quote(repo->work_tree));
			landing->problem = take(&err.message);
			forget_homecomings(landing);
			return;
		}
	}
	count = landing->homecomings.len;
	for (size_t i = 0; i < count / 2; i++)
		swap(&landing->homecomings.at[i], &landing->homecomings.at[count - 1 - i]);
}

int history_read(struct history *history, struct changeset *changeset,
		 const struct selection *selection, struct error *err)
{
	static const struct selection nothing;
	struct landing *landing = history->landing = xcalloc(1, sizeof(*landing));
	int r;

	landing->changeset = changeset;
	landing->selection = selection ?: &nothing;
	landing->project = changeset->project;
	if (!changeset->session)
		return 0;
	r = survey_read(&landing->survey, changeset->session, err);
	if (r >= 0)
		r = leave_out_ignored(landing, err);
	if (r < 0)
		return r;
	read_repos(landing);
	return history_describe(history, changeset->settings, err);
}

static bool has_news(const struct homecoming *home)
{
	list_each (ref, &home->own)
		if (homecoming_keeps(home, ref) || homecoming_keeps_notes(home, ref))
			return true;
	list_each (worktree, &home->worktrees)
		if (worktree->branch)
			return true;
	list_each (stash, &home->own.stashes)
		if (homecoming_keeps_stash(home, stash))
			return true;
	return home->course != COURSE_STAY || home->keeps_out || !home->repository ||
	       home->staged.len;
}

bool history_is_empty(const struct history *history)
{
	const struct landing *landing = history->landing;

	if (!landing)
		return true;
	list_each (home, &landing->homecomings)
		if (has_news(home))
			return false;
	return !landing->problem && !landing->unfinished;
}

bool history_keeps_out(const struct history *history, const char *path)
{
	return history->landing && keeps_out(history->landing, path);
}

/* Files that were kept out are still changes, and must still be known for another branch's. */
bool history_take_layer(struct history *history, const char **tree, struct id *layer)
{
	struct landing *landing = history->landing;

	if (!landing)
		return false;
	list_each (home, &landing->homecomings)
		if (home->keeps_out)
			return false;
	list_each (home, &landing->homecomings) {
		if (*landing->pins[home->repo->tree].text) {
			*tree = repo_tree_name(home->repo);
			*layer = take(&landing->pins[home->repo->tree]);
			return true;
		}
	}
	return false;
}
