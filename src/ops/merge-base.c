#include "session/ops/merge-base.h"

#include "session/util/text.h"

/* A squash copies all that was accepted so far, and each layer before it slows a lookup. */
#define SQUASH_DEPTH 32

int merge_base_accept(struct tree_changes *tree, const struct selection *selection,
		      struct journal *journal, struct error *err)
{
	struct stack *base = &tree->tree->base;
	int r = changes_push_layer(&tree->changes, selection, KEEP_TIMES, journal->project, base,
				   err);

	if (r < 0)
		return r;
	stack_push(&journal->entry.stacked, base->at[0]);

	/* Undo must read what was committed, and the agent may go on writing to its own copy. */
	list_each (step, &journal->steps) {
		const struct change *change = changes_find(&tree->changes, step->new.path);

		if (step_has_content(step) && change && selection_has(selection, change) &&
		    change->new.root == step->new.root)
			step->layer = base->at[0];
	}
	return 0;
}

/* The top layers of the merge base that the session's own stack lacks. */
static size_t accepted_layers(const struct tree *tree)
{
	size_t count = 0;

	while (count < tree->base.len && !stack_contains(&tree->own, tree->base.at[count]))
		count++;
	return count;
}

static int squash_top(struct stack *base, size_t count, struct project *project,
		      struct entry *entry, struct error *err)
{
	const struct stack top = { .at = base->at, .len = count };
	const struct stack rest = { .at = base->at + count, .len = base->len - count };
	AUTO(stack) squashed = stack_copy(&rest);
	AUTO(changes) changes = { 0 };
	AUTO(view) old = { 0 };
	AUTO(view) new = { 0 };
	int r = stack_view(project, &rest, &old, err);

	if (r < 0)
		return r;
	r = stack_view(project, base, &new, err);
	if (r < 0)
		return r;
	r = changes_between(&changes, &old, &new, err);
	if (r < 0)
		return r;
	r = changes_push_layer(&changes, NULL, KEEP_TIMES, project, &squashed, err);
	if (r < 0)
		return r;
	*list_push(&entry->squashes) = (struct squash){ squashed.at[0], stack_copy(&top) };
	swap(base, &squashed);
	return 0;
}

static int merge_bases_squash(struct snapshot *snapshot, struct project *project,
			      struct entry *entry, struct error *err)
{
	list_each (tree, &snapshot->trees) {
		size_t count = accepted_layers(tree);

		if (count > SQUASH_DEPTH && squash_top(&tree->base, count, project, entry, err) < 0)
			return error_result(err);
	}
	return 0;
}

/* Only the saved record is squashed, since a commit that fails is planned again from memory. */
int merge_base_save_session(struct journal *journal, const struct session *session,
			    struct error *err)
{
	AUTO(snapshot) now = snapshot_copy(&session->now);
	struct session next = *session;
	int r = merge_bases_squash(&now, journal->project, &journal->entry, err);

	if (r < 0)
		return r;
	next.now = now;
	return journal_save_session(journal, &next, err);
}

static bool unsquash(struct stack *base, const struct squash *squash)
{
	AUTO(stack) before = { 0 };

	if (!stack_contains(base, squash->layer))
		return false;
	list_each (layer, base) {
		if (!streq(layer->text, squash->layer.text))
			*list_push(&before) = *layer;
		else
			list_each (part, &squash->parts)
				*list_push(&before) = *part;
	}
	swap(base, &before);
	return true;
}

bool merge_bases_revert(struct snapshot *snapshot, const struct entry *entry)
{
	bool changed = false;

	list_each (tree, &snapshot->trees)
		list_each (squash, &entry->squashes)
			changed |= unsquash(&tree->base, squash);
	return snapshot_unstack(snapshot, &entry->stacked) || changed;
}
