#include "session/ops/checkpoint.h"

#include "session/ops/give-way.h"
#include "session/ops/packages.h"
#include "session/sandbox/control.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <time.h>

/* Sealing is free but deepens the stack, which slows lookups. Past this, the upper is copied. */
#define SEAL_DEPTH 32
/* How many automatic checkpoints are kept. Each can keep a whole base from being freed. */
#define AUTOMATIC_MAX 10

/* Whether a label is `stem`, perhaps with numbers after it, as in "before-sync.2". */
static bool is_numbered(const char *label, const char *stem)
{
	const char *rest = skip_prefix(label, stem);

	return rest && (!*rest || (*rest == '.' && !rest[strspn(rest, ".0123456789")]));
}

static bool is_automatic(const char *label)
{
	return is_numbered(label, BEFORE_SYNC) || is_numbered(label, BEFORE_ROLLBACK);
}

struct checkpoint *checkpoint_find(const struct session *session, const char *label)
{
	list_each_reverse (checkpoint, &session->checkpoints)
		if (label ? streq(checkpoint->label, label) : !is_automatic(checkpoint->label))
			return checkpoint;
	return NULL;
}

static int copy_upper(struct project *project, const struct tree *tree, struct stack *sealed,
		      struct error *err)
{
	AUTO(changes) changes = { 0 };
	AUTO(view) below = { 0 };
	AUTO(view) own = { 0 };
	int r = stack_view(project, sealed, &below, err);

	if (r < 0)
		return r;
	r = stack_view(project, &tree->own, &own, err);
	if (r < 0)
		return r;
	r = changes_between(&changes, &below, &own, err);
	if (r < 0)
		return r;
	return changes_push_layer(&changes, NULL, KEEP_TIMES, project, sealed, err);
}

/* Gives a stack that shows what the tree shows now, and that nothing will write to. */
static int seal(struct project *project, struct tree *tree, bool running, struct stack *sealed,
		struct error *err)
{
	struct id upper = tree_upper(tree);

	if (tree_is_empty(project->layers, upper.text)) {
		stack_remove(sealed, upper);
		return 0;
	}
	if (!running && tree->own.len < SEAL_DEPTH)
		return stack_grow(project, &tree->own, err);
	/* Files that the agent has open would go on writing to a mounted upper. */
	stack_remove(sealed, upper);
	if (tree->kind == TREE_SYSTEM)
		return system_copy_upper(project, tree, sealed, err);
	return copy_upper(project, tree, sealed, err);
}

int snapshot_take(struct session *session, struct snapshot *snapshot, struct error *err)
{
	bool running = session_is_running(session);
	size_t kept = 0;

	*snapshot = snapshot_copy(&session->now);
	list_each (tree, &snapshot->trees) {
		if (tree->kind == TREE_CACHE)
			tree_release(tree);
		else
			snapshot->trees.at[kept++] = *tree;
	}
	snapshot->trees.len = kept;
	list_each (tree, &snapshot->trees)
		if (seal(session->project, session_tree(session, tree->name), running, &tree->own,
			 err) < 0)
			return error_result(err);
	session->written = write_epoch_begin();
	return 0;
}

static char *free_label(const struct session *session, const char *stem)
{
	for (size_t number = 1;; number++) {
		AUTO_FREE char *label = format("%s%s%zu", stem, *stem ? "." : "", number);

		if (!checkpoint_find(session, label))
			return take(&label);
	}
}

static void drop_checkpoint(struct session *session, struct checkpoint *checkpoint)
{
	free(checkpoint->label);
	snapshot_release(&checkpoint->snapshot);
	memmove(checkpoint, checkpoint + 1,
		(session->checkpoints.at + --session->checkpoints.len - checkpoint) *
			sizeof(*checkpoint));
}

/* Frees the label of `last` by giving it a number, and drops the oldest if there are too many. */
static void retire_automatic(struct session *session, struct checkpoint *last)
{
	AUTO_FREE char *label = free_label(session, last->label);
	struct checkpoint *oldest = last;
	size_t count = 0;

	swap(&last->label, &label);
	list_each_reverse (checkpoint, &session->checkpoints) {
		if (is_automatic(checkpoint->label)) {
			oldest = checkpoint;
			count++;
		}
	}
	if (count >= AUTOMATIC_MAX)
		drop_checkpoint(session, oldest);
}

int checkpoint_take(struct session *session, const char *label, struct error *err)
{
	struct checkpoint *old = label ? checkpoint_find(session, label) : NULL;
	AUTO(snapshot) snapshot = { 0 };
	char *chosen;
	int r;

	if (old && !is_automatic(old->label))
		return refuse(err, EEXIST, "'%s' has a checkpoint '%s' already", session->name,
			      label);
	r = snapshot_take(session, &snapshot, err);
	if (r < 0)
		return r;
	chosen = label ? xstrdup(label) : free_label(session, "");
	if (old)
		retire_automatic(session, old);
	*list_push(&session->checkpoints) =
		(struct checkpoint){ chosen, time(NULL), take(&snapshot) };
	return 0;
}

int checkpoint_create(struct session *session, const char *label, struct error *err)
{
	AUTO(pause) pause = PAUSE_INIT;
	int r;

	if (label) {
		if (is_automatic(label))
			return misuse(err, "the label '%s' is kept for automatic checkpoints",
				      label);
		r = session_check_name(label, err);
		if (r < 0)
			return r;
	}
	r = sandbox_pause(&pause, session, err);
	if (r < 0)
		return r;
	r = checkpoint_take(session, label, err);
	if (r < 0)
		return r;
	pause_release(&pause);
	return session_save(session, DURABLE, err);
}

int checkpoint_refuse_missing(const struct session *session, const char *label, struct error *err)
{
	if (label)
		refuse(err, ENOENT, "'%s' has no checkpoint '%s'", session->name, quote(label));
	else
		refuse(err, ENOENT, "'%s' has no checkpoint of yours", session->name);
	return hint(err, "'session status %s' lists its checkpoints", session->name);
}

int checkpoint_restore(struct session *session, const char *label, struct error *err)
{
	const struct checkpoint *checkpoint;
	AUTO(snapshot) then = { 0 };
	bool same_base;
	int r = give_way_or_refuse(session, "a rollback", err);

	if (r < 0)
		return r;
	checkpoint = checkpoint_find(session, label);
	if (!checkpoint)
		return checkpoint_refuse_missing(session, label, err);
	then = snapshot_copy(&checkpoint->snapshot);
	same_base = then.synced == session->now.synced;
	r = checkpoint_take(session, BEFORE_ROLLBACK, err);
	if (r < 0)
		return r;
	/* Before its first sudo, a session had the host's system. */
	list_each (tree, &session->now.trees)
		if (tree->kind == TREE_SYSTEM && !snapshot_tree(&then, tree->name))
			*list_push(&then.trees) = (struct tree){ .name = xstrdup(tree->name) };
	list_each (old, &then.trees) {
		struct tree *tree = session_tree(session, old->name);

		if (!tree)
			continue;
		swap(&tree->own, &old->own);
		if (!same_base)
			swap(&tree->base, &old->base);
		r = stack_grow(session->project, &tree->own, err);
		if (r < 0)
			return r;
	}
	if (!same_base) {
		session_restore_notes(session, &then);
		session->now.synced = then.synced;
	}
	forks_forget(session);
	return session_save(session, DURABLE, err);
}
