#include "session/git/references.h"

#include "session/git/config.h"
#include "session/git/repository.h"
#include "session/tree/access.h"
#include "session/util/text.h"

static void add_if_inside(const char *root, const char *path, struct strings *paths)
{
	const char *inside = path ? path_within(path, root) : NULL;

	if (inside && *inside && !path_within(inside, ".git"))
		strings_add(paths, inside);
}

/* Both as it is named and as it resolves. */
static void add_sensitive(const char *root, const char *dir, const char *name,
			  struct strings *paths)
{
	AUTO_FREE char *named = path_normalize(dir, name);
	AUTO_FREE char *real = realpath(named, NULL);

	add_if_inside(root, named, paths);
	add_if_inside(root, real, paths);
}

static void add_sensitive_of(const char *root, const struct repository *repository,
			     const struct git_config *config, struct strings *paths)
{
	AUTO_FREE char *hooks = config->hooks_path
					? path_normalize(repository->work_tree, config->hooks_path)
					: path_join(repository->common_dir, "hooks");
	AUTO_FD int dir = open(hooks, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	add_sensitive(root, hooks, ".", paths);
	/* Husky's hooks, in ".husky/_", only call those of the same name one level up. */
	if (streq(path_name(hooks), "_"))
		add_sensitive(root, hooks, "..", paths);
	if (dir >= 0)
		tree_list(dir, &names);
	list_each (name, &names)
		if (!has_suffix(*name, ".sample"))
			add_sensitive(root, hooks, *name, paths);
	list_each (file, &config->files)
		add_sensitive(root, "/", *file, paths);
}

int git_sensitive_paths(struct git_facts *facts, struct strings *paths, struct error *err)
{
	const struct project *project = git_facts_project(facts);
	AUTO(strings) work_trees = { 0 };

	git_facts_work_trees(facts, &work_trees);
	list_each (below, &work_trees) {
		AUTO_FREE char *work_tree = path_join(project->path, *below);
		AUTO_REPOSITORY *repository = repository_at(work_tree);
		AUTO(git_config) config = { 0 };
		int r;

		if (!repository)
			continue;
		r = git_config_load(&config, project, repository->git_dir, err);
		if (r < 0)
			return r;
		add_sensitive_of(project->path, repository, &config, paths);
	}
	strings_sort(paths);
	return 0;
}
