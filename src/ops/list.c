#include "session/ops/list.h"

#include "session/git/branch.h"
#include "session/history/history.h"
#include "session/ops/outside.h"
#include "session/util/text.h"

/* A path that a session changed. */
struct changed_path {
	char *path;
	size_t session;
};

struct changed_paths {
	LIST_OF(struct changed_path);
};

static void changed_paths_release(struct changed_paths *changed_paths)
{
	list_each (changed_path, changed_paths)
		free(changed_path->path);
	free(changed_paths->at);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct changed_path *)a)->path,
		      ((const struct changed_path *)b)->path);
}

static void find_overlaps(struct overview *overview, struct changed_paths *changed_paths)
{
	size_t count = overview->len, first = 0;
	AUTO_FREE bool *overlap = xcalloc(count * count, sizeof(*overlap));

	list_sort(changed_paths, compare_paths);
	for (size_t i = 1; i < changed_paths->len; i++) {
		size_t session = changed_paths->at[i].session;

		if (!streq(changed_paths->at[i].path, changed_paths->at[first].path))
			first = i;
		for (size_t j = first; j < i; j++)
			overlap[session * count + changed_paths->at[j].session] =
				overlap[changed_paths->at[j].session * count + session] = true;
	}
	for (size_t i = 0; i < count * count; i++)
		if (overlap[i])
			strings_add(&overview->at[i / count].overlaps,
				    overview->at[i % count].name);
}

static bool project_changed_too(int root, const struct change *change, int64_t synced)
{
	struct version now;

	return root >= 0 && version_find(root, change->path, &now) == 0 &&
	       !version_looks_frozen(&now, &change->old, synced) &&
	       version_same_content(&change->old, &now) == 0 &&
	       version_same_content(&change->new, &now) == 0;
}

static void note_changes(struct overview_item *item, size_t index, const struct tree_changes *tree,
			 struct changed_paths *changed_paths)
{
	AUTO_FD int root = open(tree->tree->source, O_PATH | O_DIRECTORY | O_CLOEXEC);

	list_each (change, &tree->changes) {
		if (change->class != CHANGE_ORDINARY && change->class != CHANGE_HELD)
			continue;
		item->changes += !change_is_implied(&tree->changes, change);
		if (S_ISDIR(change->old.mode | change->new.mode))
			continue;
		*list_push(changed_paths) =
			(struct changed_path){ format("%s%s", tree->prefix, change->path), index };
		if (!item->overlaps_project)
			item->overlaps_project =
				project_changed_too(root, change, item->session.now.synced);
	}
}

static void measure(struct overview_item *item)
{
	const struct session *session = &item->session;

	tree_usage(session->project->sessions, session->name, &item->size);
	list_each (tree, &session->now.trees) {
		AUTO(stack) unshared = stack_copy(&tree->own);

		list_each (layer, &tree->base)
			stack_remove(&unshared, *layer);
		list_each (layer, &unshared)
			tree_usage(session->project->layers, layer->text, &item->size);
	}
}

static void load_item(struct overview_item *item, size_t index, struct project *project,
		      const struct settings *settings, struct changed_paths *changed_paths)
{
	AUTO(error) err = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(history) history = { 0 };
	AUTO(outside) outside = { 0 };

	if (session_open(&item->session, project, item->name, &err) < 0 ||
	    changeset_load(&changeset, &item->session, settings, &err) < 0 ||
	    history_read_worktrees(&history, &changeset, &err) < 0) {
		item->problem = take(&err.message);
		return;
	}
	list_each (tree, &changeset.trees)
		note_changes(item, index, tree, changed_paths);
	item->in_worktrees = history_count_worktree_files(&history);
	item->changes += item->in_worktrees;
	outside_list(&outside, &item->session, settings, &err);
	item->outside = outside_count(&outside);
	measure(item);
	item->branch = session_branch(&item->session);
	if (session_is_running(&item->session))
		servers_list(item->session.dir, &item->servers);
}

int overview_load(struct overview *overview, struct project *project,
		  const struct settings *settings, struct error *err)
{
	AUTO(changed_paths) changed_paths = { 0 };
	AUTO(strings) names = { 0 };
	int r = session_names(project, &names, err);

	if (r < 0)
		return r;
	list_each (name, &names) {
		struct overview_item *item = list_push(overview);

		item->name = take(name);
		load_item(item, overview->len - 1, project, settings, &changed_paths);
		layers_close(project);
	}
	find_overlaps(overview, &changed_paths);
	return 0;
}

void overview_release(struct overview *overview)
{
	list_each (item, overview) {
		free(item->name);
		free(item->problem);
		free(item->branch);
		session_release(&item->session);
		servers_release(&item->servers);
		strings_release(&item->overlaps);
	}
	free(overview->at);
}
