/* Reading a session's history, and what there is to say of it. */
#include "session/config/policy.h"
#include "session/git/facts.h"
#include "session/merge/classify.h"
#include "session/merge/history-landing.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define NAMES_SHOWN 5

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

/* A stash is shown as one commit, though git keeps it as two or three. */
static bool is_part_of_stash(const struct homecoming *home, const struct revision *revision)
{
	list_each (id, &home->own.stashes) {
		const struct revision *stash = revisions_find(&home->aside, id);

		for (size_t i = 1; stash && i < stash->parents.len; i++)
			if (oid_equal(&stash->parents.at[i], &revision->id))
				return skip_prefix(revision->message, "index on ") ||
				       skip_prefix(revision->message, "untracked files on ");
	}
	return false;
}

static void list_revisions(struct history *history, const struct homecoming *home,
			   const struct revisions *revisions)
{
	list_each (revision, revisions)
		if (!revision->landed && !is_part_of_stash(home, revision))
			*list_push(&history->commits) = (struct history_commit){
				.id = revision->id,
				.author = person_name(revision->author),
				.subject = revision_subject(revision),
				.repository = xstrdup(home->module->work_tree),
				.aside = revisions == &home->aside,
			};
}

static void find_held_in(struct history *history, const struct homecoming *home,
			 const struct policy *policy, const struct deltas *deltas)
{
	const struct changes *changes = &history->landing->work->trees.at[0].changes;

	list_each (delta, deltas) {
		AUTO_FREE char *path = path_join(home->module->work_tree, delta->path);
		const struct change *change = changes_find(changes, path);
		enum path_class class = policy_judge(policy, path, false).class;

		if (class == PATH_HELD || class == PATH_HIDDEN ||
		    (change && change->class == CHANGE_HELD))
			strings_adopt(&history->held, take(&path));
	}
}

static void find_held(struct history *history, const struct homecoming *home,
		      const struct policy *policy)
{
	bool any_new = false, any_merge = false;

	list_each (revision, &home->line) {
		any_new |= !revision->landed;
		any_merge |= revision->parents.len != 1;
		if (!revision->landed)
			find_held_in(history, home, policy, &revision->deltas);
	}
	list_each (revision, &home->aside)
		find_held_in(history, home, policy, &revision->deltas);
	/* A merge can bring back an old version, and then shows no change of its own. */
	if (any_new && any_merge)
		find_held_in(history, home, policy, &home->net);
}

static void describe_swept(struct history *history, const struct homecoming *home)
{
	const struct deltas *swept = &home->merger.swept;
	AUTO(buffer) names = { 0 };

	for (size_t i = 0; i < swept->len && i < NAMES_SHOWN; i++)
		buffer_format(&names, "%s%s", i ? ", " : "", quote(swept->at[i].path));
	if (swept->len > NAMES_SHOWN)
		buffer_format(&names, " and %zu more", swept->len - NAMES_SHOWN);
	if (swept->len && home->line.len)
		homecoming_say(home, &history->notices,
			       "the commits take in your uncommitted changes to %s", names.data);
}

static void describe_survey(struct history *history)
{
	const struct landing *landing = history->landing;
	struct strings *notices = &history->notices;

	if (landing->problem)
		strings_adopt(notices,
			      format("the session's history cannot be read: %s", landing->problem));
	if (landing->unfinished)
		strings_adopt(notices,
			      format("the session is in the middle of %s", landing->unfinished));
	if (landing->survey.reconfigured)
		strings_add(notices, "changes to git's config and hooks stay in the session");
	list_each (dir, &landing->survey.new_modules)
		strings_adopt(notices,
			      format("the new submodule's repository '%s' stays in the session",
				     quote(*dir)));
}

static int describe(struct history *history, const struct settings *settings, struct error *err)
{
	const struct landing *landing = history->landing;
	struct policy *policy = NULL;
	int r = landing->homecomings.len ? project_policy(&policy, landing->facts, settings, err)
					 : 0;

	for (size_t i = 0; r >= 0 && i < landing->homecomings.len; i++) {
		const struct homecoming *home = &landing->homecomings.at[i];

		list_revisions(history, home, &home->line);
		list_revisions(history, home, &home->aside);
		find_held(history, home, policy);
		if (!landing->unfinished)
			homecoming_describe(home, &history->notices);
		describe_swept(history, home);
	}
	strings_sort(&history->held);
	describe_survey(history);
	policy_free(policy);
	return r;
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
	return describe(history, settings, err);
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
