/* Choosing a session's trees besides the project's, and creating them. */
#include "run/provision/answers.h"
#include "run/provision/confs.h"
#include "run/provision/parts.h"

#include "session/run/login.h"
#include "session/run/spec.h"
#include "session/util/text.h"

/*
 * What is written in /tmp and the like ends with the run. So a project at "/var/tmp/job/app" gets a
 * tree at "/var/tmp/job", which keeps a file that the agent writes to "../notes".
 */
static void plan_surroundings(const char *root, struct trees *trees)
{
	const char *scratch = scratch_dir_of(root);
	const char *end = scratch ? strchr(path_within(root, scratch), '/') : NULL;

	if (!end || trees_innermost(trees, root))
		return;
	*list_push(trees) = (struct tree){
		.name = xstrdup("surroundings"),
		.kind = TREE_HOME,
		.path = xstrndup(root, end - root),
		.source = xstrdup(""),
	};
}

/*
 * Whether a tree has that name or that path already. A directory that an earlier run made in the
 * home counts too, since a new tree over it would hide its files.
 */
static bool is_taken(const struct trees *trees, struct project *project, const struct tree *wanted)
{
	const struct tree *holder = trees_innermost(trees, wanted->path);
	AUTO(view) view = { 0 };
	AUTO(error) unreadable = { 0 };
	struct version there = { 0 };

	list_each (tree, trees)
		if (streq(tree->name, wanted->name) || streq(tree->path, wanted->path))
			return true;
	return holder && holder->kind == TREE_HOME && holder->own.len &&
	       stack_view(project, &holder->own, &view, &unreadable) == 0 &&
	       view_find(&view, path_within(wanted->path, holder->path), &there) == 0 && there.mode;
}

void run_spec_add_trees(struct run_spec *spec, const struct provision *provision,
			const struct session *session)
{
	AUTO(snapshot) wanted = { 0 };

	*list_push(&wanted.trees) = (struct tree){
		.name = xstrdup("home"),
		.kind = TREE_HOME,
		.path = xstrdup(provision->home),
		.source = xstrdup(""),
	};
	plan_surroundings(provision->workspace->root, &wanted.trees);
	agents_plan(provision, &wanted.trees);
	caches_plan(provision, &wanted.trees);
	/* A preview has no directory, and creates no trees. */
	if (session->dir < 0)
		dotfiles_note_missing(provision);

	list_each (tree, &session->now.trees)
		*list_push(&spec->trees) = tree_copy(tree);
	list_each (tree, &wanted.trees)
		if (!is_taken(&spec->trees, session->project, tree))
			*list_push(&spec->trees) = tree_copy(tree);
}

int provision_create_trees(const struct provision *provision, const struct trees *trees,
			   struct session *session, struct error *err)
{
	size_t old_trees = session->now.trees.len;
	bool new_home = !session_tree(session, "home");
	int r;

	list_each (tree, trees) {
		AUTO(stack) base = { 0 };

		if (session_tree(session, tree->name))
			continue;
		r = tree->kind == TREE_STATE ? agents_freeze(provision, tree, &base, err) : 0;
		if (r < 0)
			return r;
		r = session_add_tree(session, tree->kind, tree->name, tree->path, tree->source,
				     &base, err);
		if (r < 0)
			return r;
	}
	r = new_home ? seed_dotfiles(provision, session, old_trees, err) : 0;
	if (r < 0)
		return r;
	list_each (profile, &provision->profiles) {
		if (!profile->file.path || session->now.trees.len == old_trees)
			continue;
		r = seed_agent_file(provision, session, old_trees, profile, err);
		if (r < 0)
			return r;
	}
	if (provision->profile)
		answers_give(provision, session);
	return login_is_wanted(provision) ? login_link(provision, session, err) : 0;
}
