/* Asking the project's repositories how they want their files merged. */
#include "merge/planner.h"

#include "session/git/work-tree.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void planner_forget_repositories(struct planner *planner)
{
	list_each (repository, &planner->repositories) {
		free((*repository)->work_tree);
		free((*repository)->path);
		merge_config_release(&(*repository)->config);
		free(*repository);
	}
	free(planner->repositories.at);
}

int planner_repository(struct planner *planner, const char *path,
		       const struct merge_repository **found, struct error *err)
{
	const char *project = planner->changeset->project->path;
	AUTO_FD int root = open(project, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE char *work_tree = root < 0 ? NULL : work_tree_of(root, project, path);
	struct merge_repository *added;

	*found = NULL;
	if (!work_tree)
		return 0;
	list_each (known, &planner->repositories)
		if (streq((*known)->work_tree, work_tree))
			*found = *known;
	if (*found)
		return 0;
	added = xcalloc(1, sizeof(*added));
	added->path = path_join(project, work_tree);
	added->work_tree = take(&work_tree);
	*found = *list_push(&planner->repositories) = added;
	return merge_config_read(&added->config, &(struct git){ .dir = added->path }, err);
}

static bool both_changed_content(const struct item *item)
{
	return !item->done && !item->untouched && !item->change->same_content &&
	       S_ISREG(item->target.mode) && S_ISREG(item->change->new.mode) &&
	       version_same_content(&item->target, &item->change->new) <= 0;
}

static int read_rules(struct planner *planner, const struct merge_repository *repository,
		      struct error *err)
{
	struct item *items = planner->items, *end = items + planner->tree->changes.len;
	AUTO_FREE struct merge_rule *rules = NULL;
	AUTO(strings) paths = { 0 };
	size_t next = 0;
	int r;

	for (const struct item *item = items; item < end; item++)
		if (item->repository && item->repository == repository)
			strings_add(&paths, path_within(item->path, repository->work_tree));
	rules = xcalloc(paths.len, sizeof(*rules));
	r = merge_rules_read(rules, &paths, &(struct git){ .dir = repository->path },
			     &repository->config, err);
	if (r < 0)
		return wrap(err, "cannot read the attributes in '%s'", quote(repository->path));
	for (struct item *item = items; item < end; item++)
		if (item->repository == repository)
			item->rule = rules[next++];
	return 0;
}

int planner_read_rules(struct planner *planner, struct error *err)
{
	int r = 0;

	if (planner->tree->tree->kind != TREE_PROJECT)
		return 0;
	for (size_t i = 0; i < planner->tree->changes.len; i++) {
		struct item *item = &planner->items[i];

		if (!both_changed_content(item))
			continue;
		r = planner_repository(planner, item->path, &item->repository, err);
		if (r < 0)
			return r;
	}
	list_each (repository, &planner->repositories) {
		r = read_rules(planner, *repository, err);
		if (r < 0)
			return r;
	}
	return 0;
}
