#include "session/git/references.h"

#include "session/fs/access.h"
#include "session/git/config.h"
#include "session/util/text.h"

static const char obeyed[] = "git runs or obeys it";

static void add_hooks(struct references *references, const char *hooks, const char *cwd)
{
	AUTO_FD int dir = open(hooks, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	references_add_path(references, REFERENCE_DIRECTORY, hooks, obeyed);
	strings_add(&references->inputs, hooks);
	if (dir >= 0)
		tree_list(dir, &names);
	list_each (name, &names) {
		AUTO_FREE char *hook = path_join(hooks, *name);

		/* A hook often runs all that is in a directory such as "pre-commit.d". */
		if (has_suffix(*name, ".d") && !has_suffix(hooks, ".d"))
			add_hooks(references, hook, cwd);
		else if (!has_suffix(*name, ".sample"))
			references_add_file(references, hook, cwd, obeyed);
	}
}

int git_add_references(struct references *references, const struct project *project,
		       const char *git_dir, const char *common_dir, const char *cwd,
		       struct error *err)
{
	AUTO_FREE char *hooks = path_join(common_dir, "hooks");
	AUTO(git_config) config = { 0 };
	int r = git_config_load(&config, project, git_dir, err);

	if (r < 0)
		return r;
	list_each (file, &config.files)
		references_add_path(references, REFERENCE_FILE, *file, obeyed);
	strings_extend(&references->inputs, &config.files);
	list_each (command, &config.commands)
		references_add_command(references, *command, cwd, "git's config names it");

	/* A hook under core.hooksPath often goes on to the repository's own. */
	add_hooks(references, hooks, cwd);
	if (config.hooks_path) {
		AUTO_FREE char *path = path_normalize(cwd, config.hooks_path);
		AUTO_FREE char *above = path_parent(path);

		add_hooks(references, path, cwd);
		/* Husky's hooks, in ".husky/_", only call those of the same name one level up. */
		if (streq(path_name(path), "_"))
			add_hooks(references, above, cwd);
	}
	return 0;
}
