#include "session/merge/changeset.h"

#include "session/merge/classify.h"
#include "session/util/parallel.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static char *prefix_of(const struct tree *tree)
{
	const char *home = home_directory();
	const char *inside = home ? path_within(tree->path, home) : NULL;

	if (tree->kind == TREE_PROJECT)
		return xstrdup("");
	return inside ? format("~/%s/", inside) : format("%s/", tree->path);
}

static int load_tree(struct work *work, struct tree *tree, struct error *err)
{
	struct tree_work *loaded = list_push(&work->trees);
	int r;

	*loaded = (struct tree_work){ .tree = tree, .prefix = prefix_of(tree) };
	r = stack_view(work->project, &tree->base, &loaded->base, err) ?:
	    stack_view(work->project, &tree->own, &loaded->own, err) ?:
	    changes_between(&loaded->changes, &loaded->base, &loaded->own, err);
	if (r >= 0 && loaded->changes.len)
		r = classify_changes(loaded, work->session, work->settings, err);
	return r;
}

static int cannot_read(const char *name, struct error *err)
{
	if (err->code == E2BIG)
		hint(err,
		     "remove some in 'session exec %s sh', or drop them all with 'session discard %s'",
		     name, name);
	return wrap(err, "cannot read the changes of '%s'", name);
}

int work_load(struct work *work, struct session *session, const struct settings *settings,
	      struct error *err)
{
	static const enum tree_kind kinds[] = { TREE_PROJECT, TREE_STATE };

	*work = (struct work){ .project = session->project,
			       .settings = settings,
			       .session = session };
	if (!session_is_running(session))
		work->spell = session->written.id;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		list_each (tree, &session->now.trees)
			if (tree->kind == kinds[i] && load_tree(work, tree, err) < 0)
				return cannot_read(session->name, err);
	return 0;
}

bool work_is_current(const struct work *work)
{
	return streq(work->spell.text, work->session->written.id.text);
}

bool work_is_empty(const struct work *work)
{
	list_each (tree, &work->trees)
		if (tree->changes.len)
			return false;
	return true;
}

void work_release(struct work *work)
{
	list_each (tree, &work->trees) {
		classifier_free(tree->classifier);
		changes_release(&tree->changes);
		view_release(&tree->base);
		view_release(&tree->own);
		free(tree->prefix);
	}
	free(work->trees.at);
	strings_release(&work->scratch_names);
	*work = (struct work){ 0 };
}

/* `paths` is sorted, so this costs a search for each directory above the path. */
static bool is_named(const struct tree_work *tree, const char *path, const struct strings *paths)
{
	AUTO_FREE char *whole = paths->len ? path_join(tree->tree->path, path) : NULL;

	for (char *slash; whole && (slash = strrchr(whole, '/')); *slash = '\0')
		if (strings_search(paths, whole))
			return true;
	return strings_search(paths, "/");
}

static bool any_names(const struct tree_work *tree, const struct change *change,
		      const struct strings *paths)
{
	return is_named(tree, change->path, paths) ||
	       (change->renamed && is_named(tree, change->renamed->path, paths));
}

bool work_matches(const struct tree_work *tree, const struct change *change,
		  const struct strings *paths)
{
	return !paths || !paths->len || any_names(tree, change, paths);
}

static int compare_with_directory(const void *dir, const void *change)
{
	const char *path = ((const struct change *)change)->path;

	return path_within(path, dir) ? 0 : path_compare(dir, path);
}

static bool names_a_change(const struct work *work, const char *path)
{
	list_each (tree, &work->trees) {
		const char *inside = path_within(tree->tree->path, path)
					     ? ""
					     : path_within(path, tree->tree->path);

		if (inside && list_search(&tree->changes, inside, compare_with_directory))
			return true;
	}
	return false;
}

int work_check_paths(const struct work *work, const struct strings *paths, struct error *err)
{
	list_each (path, paths) {
		if (names_a_change(work, *path))
			continue;
		misuse(err, "'%s' has no change to '%s'", work->session->name,
		       quote(path_within(*path, work->project->path) ?: *path));
		return hint(err, "'session status %s' lists its changes", work->session->name);
	}
	return 0;
}

static int compare_approvals(const void *a, const void *b)
{
	return strcmp(((const struct approval *)a)->path, ((const struct approval *)b)->path);
}

void selection_approve(struct selection *selection, const struct tree_work *tree,
		       const struct change *change)
{
	struct approval *approval = list_push(&selection->approvals);

	approval->path = path_join(tree->tree->path, change->path);
	approval->version = change->new;
	list_sort(&selection->approvals, compare_approvals);
}

static bool is_approved(const struct tree_work *tree, const struct change *change,
			const struct selection *selection)
{
	AUTO_FREE char *path = path_join(tree->tree->path, change->path);
	const struct approval key = { path };
	const struct approval *approval =
		list_search(&selection->approvals, &key, compare_approvals);

	if (!approval || approval->version.mode != change->new.mode)
		return false;
	return !has_content(&change->new) ||
	       version_same_content(&approval->version, &change->new) > 0;
}

static bool is_chosen(const struct tree_work *tree, struct change *change,
		      const struct selection *selection)
{
	bool matches = work_matches(tree, change, &selection->paths);

	if (change->torn && selection->torn) {
		change->class = change->class_if_whole;
		change->reason = NULL;
		change->torn = false;
	}
	if (change->class == CHANGE_IGNORED && selection->ignored && matches && change->reason)
		change->class = CHANGE_HELD;
	switch (change->class) {
	case CHANGE_HELD:
		return matches && (any_names(tree, change, &selection->allowed) ||
				   is_approved(tree, change, selection));
	case CHANGE_IGNORED:
		return matches && selection->ignored;
	case CHANGE_SKIPPED:
		return false;
	default:
		return matches;
	}
}

int work_select(struct work *work, const struct selection *selection, struct error *err)
{
	int r = work_check_paths(work, &selection->paths, err);

	if (r < 0)
		return r;
	list_each (tree, &work->trees) {
		list_each (change, &tree->changes)
			change->selected = is_chosen(tree, change, selection);
		changes_complete_selection(&tree->changes);
	}
	return 0;
}

void selection_release(struct selection *selection)
{
	strings_release(&selection->paths);
	strings_release(&selection->allowed);
	strings_release(&selection->onto);
	list_each (approval, &selection->approvals)
		free(approval->path);
	free(selection->approvals.at);
}

/* Reserves a name in the scratch layer. */
static int scratch_name(struct work *work, const char **name, struct error *err)
{
	struct id id;
	int layer = work->scratch ?: layer_create(work->project, S_IRWXU, &id, err);

	if (layer < 0)
		return layer;
	work->scratch = layer;
	strings_adopt(&work->scratch_names, format("%zu", work->scratch_names.len));
	*name = work->scratch_names.at[work->scratch_names.len - 1];
	return 0;
}

static int point_at_scratch(const struct work *work, struct version *version, const char *name)
{
	mode_t mode = version->mode;
	int64_t mtime = version->mtime;
	int r = version_find(work->scratch, name, version);

	version->mode = mode;
	version->mtime = mtime;
	return r;
}

static int copy_to_scratch(const struct work *work, struct version *version, const char *name,
			   struct error *err)
{
	int r = version_copy(version, work->scratch, name) ?: point_at_scratch(work, version, name);

	return r < 0 ? fail(err, -r, "cannot store '%s'", quote(version->path)) : 0;
}

int work_store_copy(struct work *work, struct version *version, struct error *err)
{
	const char *name = NULL;

	return scratch_name(work, &name, err) ?: copy_to_scratch(work, version, name, err);
}

int work_store(struct work *work, struct version *version, const void *bytes, size_t len,
	       struct error *err)
{
	const char *name = NULL;
	AUTO_FD int fd = -1;
	int r = scratch_name(work, &name, err);

	if (r < 0)
		return r;
	fd = tree_open(work->scratch, name, O_WRONLY | O_CREAT | O_EXCL);
	r = fd < 0 ? fd : write_all(fd, bytes, len) ?: point_at_scratch(work, version, name);
	return r < 0 ? fail(err, -r, "cannot store a file in '%s'",
			    quote(work->project->state_path))
		     : 0;
}

struct pin {
	struct version *version;
	const char *name;
};

struct pins {
	LIST_OF(struct pin);
	struct work *work;
};

static void pins_release(struct pins *pins)
{
	free(pins->at);
}

static int pin_one(size_t index, void *context, struct error *err)
{
	const struct pins *pins = context;

	return copy_to_scratch(pins->work, pins->at[index].version, pins->at[index].name, err);
}

int work_pin(struct work *work, bool only_selected, struct error *err)
{
	AUTO(pins) pins = { .work = work };

	list_each (tree, &work->trees) {
		list_each (change, &tree->changes) {
			struct pin *pin;

			/* Only an upper layer is ever written to. */
			if (change->new.root != tree->own.at[0] || !has_content(&change->new) ||
			    (only_selected ? !change->selected : change->class == CHANGE_IGNORED))
				continue;
			pin = list_push(&pins);
			pin->version = &change->new;
			if (scratch_name(work, &pin->name, err) < 0)
				return error_result(err);
		}
	}
	return parallel_for(pins.len, pin_one, &pins, err);
}
