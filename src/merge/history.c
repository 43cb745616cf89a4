/* Reading a session's history, module by module. */
#include "session/git/facts.h"
#include "session/merge/history-landing.h"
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
	remove_layer(landing, landing->pin);
	survey_release(&landing->survey);
	stack_release(&landing->tree.own);
	stack_release(&landing->tree.base);
	stack_release(&landing->pinned);
	git_facts_free(landing->facts);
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
	strings_release(&history->notices);
	strings_release(&history->held);
	strings_release(&history->report);
	strings_release(&history->hints);
	landing_free(history->landing);
	*history = (struct history){ 0 };
}

/* The copy cannot change under a running agent, and has nothing in it but refs and indexes. */
static int prepare(struct landing *landing, struct error *err)
{
	int r;

	if (*landing->pin.text)
		return 0;
	if (landing->survey.unfit)
		return refuse(err, EINVAL, "git would not have made '%s'",
			      quote(landing->survey.unfit));
	landing->pinned = stack_copy(&landing->tree.base);
	r = changes_push_layer(&landing->survey.state, KEEP_TIMES, landing->project,
			       &landing->pinned, err);
	if (r < 0)
		return r;
	landing->pin = landing->pinned.at[0];
	r = layer_create(landing->project, S_IRWXU, &landing->scratch, err);
	return r < 0 ? r : git_facts_open(&landing->facts, landing->work->session, err);
}

/* Git opens whatever lies there, and would wait on a FIFO for ever. */
static int check_objects(const struct landing *landing, const struct module *module,
			 struct error *err)
{
	AUTO_FREE char *dir = path_join(module->common_dir, "objects");
	AUTO(changes) objects = { 0 };
	int r = survey_below(&landing->survey, dir, &objects, err);

	list_each (change, &objects)
		if (change->new.mode && !S_ISREG(change->new.mode) && !S_ISDIR(change->new.mode))
			return refuse(err, EINVAL, "git would not have made '%s'",
				      quote(change->path));
	return r;
}

static bool keeps_out(const struct landing *landing, const char *path)
{
	list_each (home, &landing->homecomings)
		if (home->keeps_out && path_within(path, home->module->work_tree))
			return true;
	return false;
}

static bool has_changes_below(const struct landing *landing, const char *dir)
{
	list_each (change, &landing->work->trees.at[0].changes)
		if (path_within(change->path, dir))
			return true;
	return false;
}

static int read_module(struct landing *landing, const struct module *module, struct error *err)
{
	bool nested_out = keeps_out(landing, module->work_tree);
	struct homecoming *home;

	if (!survey_is_pending(&landing->survey, module) &&
	    !(nested_out && has_changes_below(landing, module->work_tree)))
		return 0;
	landing->unfinished = landing->unfinished ?: survey_unfinished(&landing->survey, module);
	home = list_push(&landing->homecomings);
	*home = (struct homecoming){ .module = module, .nested_out = nested_out };
	return prepare(landing, err) ?: check_objects(landing, module, err) ?:
	       homecoming_read(home, landing, err) ?: homecoming_choose(home, landing, err);
}

/* A module's course depends on those around it, and its commits on those of the ones inside. */
static void read_modules(struct landing *landing)
{
	AUTO(error) err = { 0 };
	size_t count;

	list_each_reverse (module, &landing->survey.inventory.modules) {
		if (read_module(landing, module, &err) < 0) {
			landing->problem = take(&err.message);
			forget_homecomings(landing);
			return;
		}
	}
	count = landing->homecomings.len;
	for (size_t i = 0; i < count / 2; i++)
		swap(&landing->homecomings.at[i], &landing->homecomings.at[count - 1 - i]);
}

int history_read(struct history *history, struct work *work, const struct settings *settings,
		 struct error *err)
{
	struct landing *landing = history->landing = xcalloc(1, sizeof(*landing));
	int r = work->session ? survey_read(&landing->survey, work->session, err) : 0;
	const struct tree *tree = take(&landing->survey.tree);

	landing->work = work;
	landing->project = work->project;
	if (r < 0 || !tree)
		return r;
	landing->tree.kind = tree->kind;
	landing->tree.own = stack_copy(&tree->own);
	landing->tree.base = stack_copy(&tree->base);
	landing->survey.tree = &landing->tree;
	read_modules(landing);
	return history_describe(history, settings, err);
}

static bool has_news(const struct homecoming *home)
{
	list_each (ref, &home->own)
		if (homecoming_keeps(home, ref))
			return true;
	list_each (stash, &home->own.stashes)
		if (homecoming_keeps_stash(home, stash))
			return true;
	return home->course != COURSE_STAY || home->keeps_out || !home->repository;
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

	if (!landing || !landing->homecomings.len || !*landing->pin.text)
		return false;
	list_each (home, &landing->homecomings)
		if (home->keeps_out)
			return false;
	*tree = landing->tree.kind == TREE_GIT ? "git" : "project";
	*layer = take(&landing->pin);
	return true;
}
