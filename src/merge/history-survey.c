#include "session/merge/history-survey.h"

#include "session/git/index.h"
#include "session/merge/history.h"
#include "session/util/text.h"

#include <fnmatch.h>

enum role {
	ROLE_NONE,
	ROLE_REFS,
	ROLE_STATE, /* needed beside the refs, but no news in itself */
	ROLE_SETTINGS,
};

/* The first that fits decides. A star takes slashes too. */
static const struct {
	const char *glob;
	bool common; /* in the common directory, and not in the work tree's own */
	enum role role;
} roles[] = {
	{ "HEAD", false, ROLE_REFS },	     { "reftable/*", false, ROLE_REFS },
	{ "index", false, ROLE_STATE },	     { "sharedindex.*", false, ROLE_STATE },
	{ "refs/heads/*", true, ROLE_REFS }, { "refs/tags/*", true, ROLE_REFS },
	{ "refs/stash", true, ROLE_REFS },   { "logs/refs/stash", true, ROLE_REFS },
	{ "packed-refs", true, ROLE_REFS },  { "reftable/*", true, ROLE_REFS },
	{ "refs", true, ROLE_STATE },	     { "refs/remotes/*", true, ROLE_STATE },
	{ "config", true, ROLE_SETTINGS },   { "hooks/*", true, ROLE_SETTINGS },
};

static const struct {
	const char *mark, *operation;
} operations[] = {
	{ "rebase-merge", "a rebase" },
	{ "rebase-apply", "a rebase" },
	{ "MERGE_HEAD", "a merge" },
	{ "CHERRY_PICK_HEAD", "a cherry-pick" },
};

static enum role role_in(const struct module *module, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(roles) && !has_suffix(path, ".lock"); i++) {
		const char *inner =
			path_within(path, roles[i].common ? module->common_dir : module->git_dir);

		if (inner && fnmatch(roles[i].glob, inner, 0) == 0)
			return roles[i].role;
	}
	return ROLE_NONE;
}

static enum role role_of(const struct survey *survey, const char *path)
{
	enum role role = ROLE_NONE;

	for (size_t i = 0; !role && i < survey->inventory.modules.len; i++)
		role = role_in(&survey->inventory.modules.at[i], path);
	return role;
}

static const char *operation_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (streq(name, operations[i].mark))
			return operations[i].operation;
	return NULL;
}

static bool is_beside_the_point(const char *path, bool is_dir, void *context)
{
	const struct survey *survey = context;

	if (survey->tree->kind == TREE_PROJECT && !path_within(path, ".git"))
		return true;
	return is_dir && streq(path_name(path), "objects") && !role_of(survey, path);
}

static void add_change(struct changes *changes, const char *path, const struct version *old,
		       const struct version *new)
{
	struct change *change = list_push(changes);

	*change = (struct change){
		.path = xstrdup(path), .old = *old, .new = *new, .selected = true
	};
	change->old.path = change->new.path = change->path;
}

static bool is_fit(const struct version *version)
{
	if (S_ISREG(version->mode))
		return version->size <= INDEX_MAX_SIZE;
	return !version->mode || S_ISDIR(version->mode);
}

static int visit(const char *path, const struct version *old, const struct version *new,
		 void *context)
{
	struct survey *survey = context;
	enum role role = role_of(survey, path);

	if (!old->mode && new->mode && operation_of(path_name(path)))
		strings_add(&survey->marks, path);
	if (!old->mode && skip_prefix(path, "modules/") && has_suffix(path, "/config") && !role)
		strings_adopt(&survey->new_modules, path_parent(path));
	if (!role || (role != ROLE_STATE && is_fit(new) && version_same_content(old, new) > 0))
		return 0;
	if (role == ROLE_SETTINGS)
		survey->reconfigured |= survey->tree->kind == TREE_GIT;
	else if (is_fit(new))
		add_change(&survey->state, path, old, new);
	else if (!survey->unfit)
		survey->unfit = xstrdup(path);
	return 0;
}

static int list_modules(struct survey *survey, struct error *err)
{
	struct version git;
	int r;

	if (survey->tree->kind == TREE_GIT)
		r = inventory_load(&survey->inventory, &survey->base, "");
	else if ((r = view_find(&survey->own, ".git", &git)) == 0 && S_ISDIR(git.mode))
		*list_push(&survey->inventory.modules) =
			(struct module){ xstrdup(""), TREE_PROJECT, xstrdup(".git"),
					 xstrdup(".git"), true };
	return r < 0 ? fail(err, -r, "cannot read the session's git directory") : 0;
}

int survey_read(struct survey *survey, struct session *session, struct error *err)
{
	const struct view_visitor visitor = { is_beside_the_point, visit, survey };
	const struct tree *tree = session_tree(session, "git") ?: session_tree(session, "project");
	int r;

	if (!tree)
		return 0;
	survey->tree = tree;
	r = stack_view(session->project, &tree->base, &survey->base, err)
		    ?: stack_view(session->project, &tree->own, &survey->own, err);
	if (r >= 0)
		r = list_modules(survey, err);
	if (r >= 0 && survey->inventory.modules.len)
		return view_compare(&survey->base, &survey->own, &visitor, err);
	survey->tree = NULL;
	return r;
}

void survey_release(struct survey *survey)
{
	view_release(&survey->base);
	view_release(&survey->own);
	inventory_release(&survey->inventory);
	changes_release(&survey->state);
	strings_release(&survey->marks);
	strings_release(&survey->new_modules);
	free(survey->unfit);
}

const char *survey_unfinished(const struct survey *survey, const struct module *module)
{
	list_each (mark, &survey->marks)
		if (operation_of(path_within(*mark, module->git_dir) ?: ""))
			return operation_of(path_name(*mark));
	return NULL;
}

const char *unfinished_on_host(const char *git_dir)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		AUTO_FREE char *path = path_join(git_dir, operations[i].mark);

		if (access(path, F_OK) == 0)
			return operations[i].operation;
	}
	return NULL;
}

bool survey_is_pending(const struct survey *survey, const struct module *module)
{
	list_each (change, &survey->state)
		if ((S_ISREG(change->old.mode) || S_ISREG(change->new.mode)) &&
		    role_in(module, change->path) == ROLE_REFS)
			return true;
	return survey_unfinished(survey, module) ||
	       (survey->unfit && role_in(module, survey->unfit));
}

bool history_is_pending(struct session *session)
{
	AUTO(survey) survey = { 0 };
	AUTO(error) ignored = { 0 };

	if (survey_read(&survey, session, &ignored) < 0)
		return true;
	list_each (module, &survey.inventory.modules)
		if (survey_is_pending(&survey, module))
			return true;
	return false;
}

struct gathering {
	const char *dir;
	struct changes *changes;
};

static bool is_elsewhere(const char *path, UNUSED bool is_dir, void *context)
{
	const struct gathering *gathering = context;

	return !path_within(path, gathering->dir) && !path_within(gathering->dir, path);
}

static int gather(const char *path, const struct version *old, const struct version *new,
		  void *context)
{
	const struct gathering *gathering = context;

	if (path_within(path, gathering->dir))
		add_change(gathering->changes, path, old, new);
	return 0;
}

int survey_below(const struct survey *survey, const char *dir, struct changes *changes,
		 struct error *err)
{
	struct gathering gathering = { dir, changes };
	const struct view_visitor visitor = { is_elsewhere, gather, &gathering };

	return view_compare(&survey->base, &survey->own, &visitor, err);
}
