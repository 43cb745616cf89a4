#include "session/git/references.h"

#include "session/git/config.h"
#include "session/util/text.h"

static const char obeyed[] = "git runs or obeys it";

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
	references_add_hooks(references, hooks, cwd, obeyed);
	if (config.hooks_path) {
		AUTO_FREE char *path = path_normalize(cwd, config.hooks_path);
		AUTO_FREE char *above = path_parent(path);

		references_add_hooks(references, path, cwd, obeyed);
		/* Husky's hooks, in ".husky/_", only call those of the same name one level up. */
		if (streq(path_name(path), "_"))
			references_add_hooks(references, above, cwd, obeyed);
	}
	return 0;
}
