/* Turning changes back into a layer. */
#include "session/diff/selection.h"

#include "session/git/gitdir-overlay.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

struct writer {
	const struct changes *changes;
	const struct selection *selection;
	enum layer_times times;
	const struct view *below;
	int layer;
};

static int write_structure(const struct writer *writer, const struct change *change)
{
	const struct version *version = &change->new;
	AUTO_FREE char *parent_path = path_parent(change->path);
	AUTO_FD int parent = layer_open_dir(writer->layer, writer->below, parent_path);

	if (parent < 0)
		return parent;
	if (!version->mode)
		return tree_whiteout(parent, path_name(change->path));
	return S_ISDIR(version->mode) ? version_copy(version, parent, path_name(change->path)) : 0;
}

static int copy_content(const struct writer *writer, const struct change *change)
{
	const char *name = path_name(change->path);
	AUTO_FD int parent = tree_open_parent(writer->layer, change->path);
	int r;

	if (parent < 0)
		return parent;
	r = version_copy(&change->new, parent, name);
	if (r < 0)
		return r;
	return writer->times == KEEP_TIMES ? tree_set_mtime(parent, name, change->new.mtime) : 0;
}

static int write_content(size_t index, void *context, struct error *err)
{
	const struct writer *writer = context;
	const struct change *change = &writer->changes->at[index];
	int r;

	if (!selection_has(writer->selection, change) || !has_content(&change->new))
		return 0;
	r = copy_content(writer, change);
	return r < 0 ? fail(err, -r, "cannot store '%s'", quote(change->path)) : 0;
}

int changes_write_layer(const struct changes *changes, const struct selection *selection,
			enum layer_times times, const struct view *below, int layer,
			struct error *err)
{
	struct writer writer = { changes, selection, times, below, layer };
	const char *covered = NULL; /* no directory now, so all below it is gone already */

	list_each (change, changes) {
		int r;

		if (!selection_has(selection, change) ||
		    (covered && path_within(change->path, covered)))
			continue;
		r = write_structure(&writer, change);
		if (r < 0)
			return fail(err, -r, "cannot store '%s'", quote(change->path));
		if (!S_ISDIR(change->new.mode))
			covered = change->path;
	}
	return parallel_for(changes->len, write_content, &writer, err);
}

int changes_push_layer(const struct changes *changes, const struct selection *selection,
		       enum layer_times times, struct project *project, struct stack *stack,
		       struct error *err)
{
	AUTO(view) below = { 0 };
	struct id id;
	int layer, r = stack_view(project, stack, &below, err);

	if (r < 0)
		return r;
	layer = layer_create_over(project, stack, &id, err);
	if (layer < 0)
		return layer;
	r = changes_write_layer(changes, selection, times, &below, layer, err);
	if (r < 0)
		return r;
	stack_push(stack, id);
	return 0;
}
