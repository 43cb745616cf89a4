#include "session/merge/changeset.h"

#include "session/merge/classify.h"
#include "session/util/parallel.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static char *tree_prefix(const struct tree *tree)
{
	const char *home = home_directory();
	const char *inside = home ? path_within(tree->path, home) : NULL;

	if (tree->kind == TREE_PROJECT)
		return xstrdup("");
	return inside ? format("~/%s/", inside) : format("%s/", tree->path);
}

int tree_changes_load(struct tree_changes *loaded, struct project *project, struct tree *tree,
		      const struct stack *old, struct error *err)
{
	int r;

	*loaded = (struct tree_changes){ .tree = tree, .prefix = tree_prefix(tree) };
	r = stack_view(project, old, &loaded->base, err);
	if (r < 0)
		return r;
	r = stack_view(project, &tree->own, &loaded->own, err);
	if (r < 0)
		return r;
	return changes_between(&loaded->changes, &loaded->base, &loaded->own, err);
}

static int load_tree(struct changeset *changeset, struct tree *tree, struct error *err)
{
	struct tree_changes *loaded = list_push(&changeset->trees);
	int r = tree_changes_load(loaded, changeset->project, tree, &tree->base, err);

	if (r < 0 || !loaded->changes.len)
		return r;
	return classify_changes(loaded, changeset->session, changeset->settings, err);
}

static int cannot_read(const char *name, struct error *err)
{
	if (err->code == E2BIG)
		hint(err,
		     "remove some in 'session exec %s sh', or drop them all with 'session discard %s'",
		     name, name);
	return wrap(err, "cannot read the changes of '%s'", name);
}

int changeset_load(struct changeset *changeset, struct session *session,
		   const struct settings *settings, struct error *err)
{
	static const enum tree_kind kinds[] = { TREE_PROJECT, TREE_STATE };

	*changeset = (struct changeset){
		.project = session->project, .settings = settings, .session = session, .scratch = -1
	};
	if (!session_is_running(session))
		changeset->write_epoch = session->written.id;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		list_each (tree, &session->now.trees)
			if (tree->kind == kinds[i] && load_tree(changeset, tree, err) < 0)
				return cannot_read(session->name, err);
	return 0;
}

bool changeset_is_current(const struct changeset *changeset)
{
	return streq(changeset->write_epoch.text, changeset->session->written.id.text);
}

bool changeset_has_scratch(const struct changeset *changeset)
{
	return *changeset->scratch_id.text;
}

bool changeset_is_empty(const struct changeset *changeset)
{
	list_each (tree, &changeset->trees)
		if (tree->changes.len)
			return false;
	return true;
}

void changeset_release(struct changeset *changeset)
{
	list_each (tree, &changeset->trees) {
		classifier_free(tree->classifier);
		changes_release(&tree->changes);
		view_release(&tree->base);
		view_release(&tree->own);
		free(tree->prefix);
	}
	free(changeset->trees.at);
	strings_release(&changeset->scratch_names);
	*changeset = (struct changeset){ 0 };
}

/* This costs a search for each directory above the path. */
bool paths_cover(const struct strings *paths, const char *root, const char *path)
{
	AUTO_FREE char *whole = paths->len ? path_join(root, path) : NULL;

	for (char *slash; whole && (slash = strrchr(whole, '/')); *slash = '\0')
		if (strings_search(paths, whole))
			return true;
	return strings_search(paths, "/");
}

static bool any_names(const struct tree_changes *tree, const struct change *change,
		      const struct strings *paths)
{
	return paths_cover(paths, tree->tree->path, change->path) ||
	       (change->renamed && paths_cover(paths, tree->tree->path, change->renamed->path));
}

bool changeset_matches(const struct tree_changes *tree, const struct change *change,
		       const struct strings *paths)
{
	return !paths || !paths->len || any_names(tree, change, paths);
}

static int compare_with_directory(const void *dir, const void *change)
{
	const char *path = ((const struct change *)change)->path;

	return path_within(path, dir) ? 0 : path_compare(dir, path);
}

static bool names_a_change(const struct changeset *changeset, const char *path)
{
	list_each (tree, &changeset->trees) {
		const char *inside = path_within(tree->tree->path, path)
					     ? ""
					     : path_within(path, tree->tree->path);

		if (inside && list_search(&tree->changes, inside, compare_with_directory))
			return true;
	}
	return false;
}

int changeset_check_paths(const struct changeset *changeset, const struct strings *paths,
			  struct error *err)
{
	list_each (path, paths) {
		if (names_a_change(changeset, *path))
			continue;
		misuse(err, "'%s' has no change to '%s'", changeset->session->name,
		       quote(path_within(*path, changeset->project->path) ?: *path));
		return hint(err, "'session status %s' lists its changes", changeset->session->name);
	}
	return 0;
}

static int compare_approvals(const void *a, const void *b)
{
	return strcmp(((const struct approval *)a)->path, ((const struct approval *)b)->path);
}

void commit_request_approve(struct commit_request *request, const struct tree_changes *tree,
			    const struct change *change)
{
	struct approval *approval = list_push(&request->approvals);

	approval->path = path_join(tree->tree->path, change->path);
	approval->version = change->new;
	list_sort(&request->approvals, compare_approvals);
}

static bool is_approved(const struct tree_changes *tree, const struct change *change,
			const struct commit_request *request)
{
	AUTO_FREE char *path = path_join(tree->tree->path, change->path);
	const struct approval key = { path };
	const struct approval *approval = list_search(&request->approvals, &key, compare_approvals);

	if (!approval || approval->version.mode != change->new.mode)
		return false;
	return !has_content(&change->new) ||
	       version_same_content(&approval->version, &change->new) > 0;
}

static bool is_chosen(const struct tree_changes *tree, struct change *change,
		      const struct commit_request *request)
{
	bool matches = changeset_matches(tree, change, &request->paths);

	if (change->torn && request->torn) {
		change->class = change->class_if_whole;
		change->reason = NULL;
		change->torn = false;
	}
	if (change->class == CHANGE_IGNORED && request->ignored && matches && change->reason)
		change->class = CHANGE_HELD;
	switch (change->class) {
	case CHANGE_HELD:
		return matches && (any_names(tree, change, &request->allowed) ||
				   is_approved(tree, change, request));
	case CHANGE_IGNORED:
		return matches && request->ignored;
	case CHANGE_SKIPPED:
		return false;
	default:
		return matches;
	}
}

int changeset_select(struct changeset *changeset, const struct commit_request *request,
		     struct selection *selection, struct error *err)
{
	int r = changeset_check_paths(changeset, &request->paths, err);

	if (r < 0)
		return r;
	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes)
			selection_set(selection, &tree->changes, change,
				      is_chosen(tree, change, request));
		selection_complete(selection, &tree->changes);
	}
	return 0;
}

void commit_request_release(struct commit_request *request)
{
	strings_release(&request->paths);
	strings_release(&request->allowed);
	strings_release(&request->onto);
	list_each (approval, &request->approvals)
		free(approval->path);
	free(request->approvals.at);
}

/* Reserves a name in the scratch layer. */
static int scratch_name(struct changeset *changeset, const char **name, struct error *err)
{
	if (!changeset_has_scratch(changeset)) {
		struct id id;
		int layer = layer_create(changeset->project, S_IRWXU, &id, err);

		if (layer < 0)
			return layer;
		changeset->scratch = layer;
		changeset->scratch_id = id;
	}
	strings_adopt(&changeset->scratch_names, format("%zu", changeset->scratch_names.len));
	*name = changeset->scratch_names.at[changeset->scratch_names.len - 1];
	return 0;
}

static int point_at_scratch(const struct changeset *changeset, struct version *version,
			    const char *name)
{
	mode_t mode = version->mode;
	int64_t mtime = version->mtime;
	int r = version_find(changeset->scratch, name, version);

	version->mode = mode;
	version->mtime = mtime;
	return r;
}

static int copy_to_scratch(const struct changeset *changeset, struct version *version,
			   const char *name, struct error *err)
{
	int r = version_copy(version, changeset->scratch, name);

	if (r >= 0)
		r = point_at_scratch(changeset, version, name);
	return r < 0 ? fail(err, -r, "cannot store '%s'", quote(version->path)) : 0;
}

int changeset_store_copy(struct changeset *changeset, struct version *version, struct error *err)
{
	const char *name = NULL;
	int r = scratch_name(changeset, &name, err);

	if (r < 0)
		return r;
	return copy_to_scratch(changeset, version, name, err);
}

static int write_to_scratch(const struct changeset *changeset, struct version *version,
			    const char *name, const void *bytes, size_t len)
{
	AUTO_FD int fd = tree_open(changeset->scratch, name, O_WRONLY | O_CREAT | O_EXCL);
	int r;

	if (fd < 0)
		return fd;
	r = write_all(fd, bytes, len);
	if (r < 0)
		return r;
	return point_at_scratch(changeset, version, name);
}

int changeset_store(struct changeset *changeset, struct version *version, const void *bytes,
		    size_t len, struct error *err)
{
	const char *name = NULL;
	int r = scratch_name(changeset, &name, err);

	if (r < 0)
		return r;
	r = write_to_scratch(changeset, version, name, bytes, len);
	return r < 0 ? fail(err, -r, "cannot store a file in '%s'",
			    quote(changeset->project->state_path))
		     : 0;
}

struct copy {
	struct version *version;
	const char *name;
};

struct copies {
	LIST_OF(struct copy);
	struct changeset *changeset;
};

static void copies_release(struct copies *copies)
{
	free(copies->at);
}

static int copy_one(size_t index, void *context, struct error *err)
{
	const struct copies *copies = context;

	return copy_to_scratch(copies->changeset, copies->at[index].version, copies->at[index].name,
			       err);
}

int changeset_copy_content(struct changeset *changeset, const struct selection *selection,
			   struct error *err)
{
	AUTO(copies) copies = { .changeset = changeset };

	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			struct copy *copy;

			/* Only an upper layer is ever written to. */
			if (change->new.root != tree->own.at[0] || !has_content(&change->new) ||
			    !selection_has(selection, change))
				continue;
			copy = list_push(&copies);
			copy->version = &change->new;
			if (scratch_name(changeset, &copy->name, err) < 0)
				return error_result(err);
		}
	}
	return parallel_for(copies.len, copy_one, &copies, err);
}
