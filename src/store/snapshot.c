/* The trees and notes of a session, in memory. */
#include "session/store/session.h"

#include "session/util/text.h"

struct tree tree_copy(const struct tree *tree)
{
	return (struct tree){
		.name = xstrdup(tree->name),
		.kind = tree->kind,
		.path = xstrdup(tree->path),
		.source = xstrdup(tree->source),
		.own = stack_copy(&tree->own),
		.base = stack_copy(&tree->base),
	};
}

void tree_release(struct tree *tree)
{
	free(tree->name);
	free(tree->path);
	free(tree->source);
	stack_release(&tree->own);
	stack_release(&tree->base);
}

struct id tree_upper(const struct tree *tree)
{
	return tree->own.at[0];
}

int tree_open_upper(struct project *project, const struct tree *tree, struct error *err)
{
	return layer_open(project, tree_upper(tree), err);
}

const struct tree *trees_innermost(const struct trees *trees, const char *path)
{
	const struct tree *innermost = NULL;

	list_each (tree, trees)
		if (path_within(path, tree->path) &&
		    (!innermost || path_within(tree->path, innermost->path)))
			innermost = tree;
	return innermost;
}

struct snapshot snapshot_copy(const struct snapshot *snapshot)
{
	struct snapshot copy = { .synced = snapshot->synced };

	list_each (tree, &snapshot->trees)
		*list_push(&copy.trees) = tree_copy(tree);
	list_each (note, &snapshot->notes) {
		struct note *added = list_push(&copy.notes);

		added->key = xstrdup(note->key);
		strings_extend(&added->values, &note->values);
	}
	return copy;
}

void snapshot_release(struct snapshot *snapshot)
{
	list_each (tree, &snapshot->trees)
		tree_release(tree);
	list_each (note, &snapshot->notes) {
		free(note->key);
		strings_release(&note->values);
	}
	free(snapshot->trees.at);
	free(snapshot->notes.at);
	*snapshot = (struct snapshot){ 0 };
}

int session_add_tree(struct session *session, enum tree_kind kind, const char *name,
		     const char *path, const char *source, const struct stack *base,
		     struct error *err)
{
	struct stack below = base ? stack_copy(base) : (struct stack){ 0 };
	struct tree *tree = list_push(&session->now.trees);

	*tree = (struct tree){
		.name = xstrdup(name),
		.kind = kind,
		.path = xstrdup(path),
		.source = xstrdup(source ?: ""),
		.own = stack_copy(&below),
		.base = below,
	};
	return stack_grow(session->project, &tree->own, err);
}

struct tree *snapshot_tree(const struct snapshot *snapshot, const char *name)
{
	list_each (tree, &snapshot->trees)
		if (streq(tree->name, name))
			return tree;
	return NULL;
}

struct tree *session_tree(const struct session *session, const char *name)
{
	return snapshot_tree(&session->now, name);
}

bool snapshot_unstack(struct snapshot *snapshot, const struct stack *layers)
{
	bool changed = false;

	list_each (tree, &snapshot->trees)
		list_each (layer, layers)
			changed |= stack_remove(&tree->base, *layer);
	return changed;
}
