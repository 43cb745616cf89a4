#include "session/ops/list.h"

#include "cli/view/outside.h"
#include "session/git/branch.h"
#include "session/util/text.h"

/* A path that a session changed. */
struct touch {
	char *path;
	size_t session;
};

struct touches {
	LIST_OF(struct touch);
};

static void touches_release(struct touches *touches)
{
	list_each (touch, touches)
		free(touch->path);
	free(touches->at);
}

static int compare_touches(const void *a, const void *b)
{
	return strcmp(((const struct touch *)a)->path, ((const struct touch *)b)->path);
}

static void find_overlaps(struct overview *overview, struct touches *touches)
{
	size_t count = overview->len, first = 0;
	AUTO_FREE bool *meet = xcalloc(count * count, sizeof(*meet));

	list_sort(touches, compare_touches);
	for (size_t i = 1; i < touches->len; i++) {
		size_t session = touches->at[i].session;

		if (!streq(touches->at[i].path, touches->at[first].path))
			first = i;
		for (size_t j = first; j < i; j++)
			meet[session * count + touches->at[j].session] =
				meet[touches->at[j].session * count + session] = true;
	}
	for (size_t i = 0; i < count * count; i++)
		if (meet[i])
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
			 struct touches *touches)
{
	AUTO_FD int root = open(tree->tree->source, O_PATH | O_DIRECTORY | O_CLOEXEC);

	list_each (change, &tree->changes) {
		if (change->class != CHANGE_ORDINARY && change->class != CHANGE_HELD)
			continue;
		item->changes += !change_is_implied(&tree->changes, change);
		if (S_ISDIR(change->old.mode | change->new.mode))
			continue;
		*list_push(touches) =
			(struct touch){ format("%s%s", tree->prefix, change->path), index };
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
		      const struct settings *settings, struct touches *touches)
{
	AUTO(error) err = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(outside) outside = { 0 };

	if (session_open(&item->session, project, item->name, &err) < 0 ||
	    changeset_load(&changeset, &item->session, settings, &err) < 0) {
		item->problem = take(&err.message);
		return;
	}
	list_each (tree, &changeset.trees)
		note_changes(item, index, tree, touches);
	outside_list(&outside, &changeset, &err);
	list_each (row, &outside)
		item->outside += row->files;
	measure(item);
	item->branch = session_branch(&item->session);
	if (session_is_running(&item->session))
		servers_list(item->session.dir, &item->servers);
}

int overview_load(struct overview *overview, struct project *project,
		  const struct settings *settings, struct error *err)
{
	AUTO(touches) touches = { 0 };
	AUTO(strings) names = { 0 };
	int r = session_names(project, &names, err);

	list_each (name, &names) {
		struct overview_item *item = list_push(overview);

		item->name = take(name);
		load_item(item, overview->len - 1, project, settings, &touches);
		layers_close(project);
	}
	find_overlaps(overview, &touches);
	return r;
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
