#include "session/ops/discard.h"

#include "session/ops/checkpoint.h"
#include "session/store/trash.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static int revert_tree(struct project *project, struct tree_changes *tree,
		       struct selection *selection, struct entry *entry, struct error *err)
{
	struct stack *own = &tree->tree->own;
	int r;

	changes_reverse(&tree->changes);
	list_each (change, &tree->changes)
		change->class = CHANGE_ORDINARY;
	if (!selection_has_any(selection, &tree->changes))
		return 0;
	selection_complete(selection, &tree->changes);
	r = changes_push_layer(&tree->changes, selection, FRESH_TIMES, project, own, err);
	if (r < 0)
		return r;
	*list_push(&entry->reverts) = (struct revert){ xstrdup(tree->tree->name), stack_copy(own) };
	return stack_grow(project, own, err);
}

/* The old bytes go in a layer of their own, between the old upper and a new one. */
int discard_selected(struct changeset *changeset, struct selection *selection, struct error *err)
{
	struct session *session = changeset->session;
	AUTO(entry) entry = { ACTION_DISCARD, xstrdup(session->name), session->id };
	AUTO(trash) trash = { 0 };
	AUTO_FD int dir = -1;
	int r = trash_list(&trash, changeset->project, err);

	for (size_t i = 0; r >= 0 && i < changeset->trees.len; i++)
		r = revert_tree(changeset->project, &changeset->trees.at[i], selection, &entry,
				err);
	if (r < 0)
		return r;
	dir = trash_add(changeset->project, &trash, session->name);
	r = dir < 0 ? dir : entry_save(&entry, dir, DURABLE);
	if (r < 0)
		return fail(err, -r, "cannot write to '%s/trash'",
			    quote(changeset->project->state_path));
	forks_forget(session);
	session->written = write_epoch_begin();
	return session_save(session, DURABLE, err);
}

static void purge_reverts(const struct project *project, const struct trash *trash, struct id owner)
{
	list_each (listed, trash) {
		AUTO_FD int dir = tree_open(trash->dir, listed->name, O_PATH | O_DIRECTORY);
		AUTO(entry) entry = { 0 };

		if (dir >= 0 && entry_load(&entry, dir) == 0 && entry.action == ACTION_DISCARD &&
		    streq(entry.owner.text, owner.text))
			project_dispose(project, trash->dir, listed->name);
	}
}

int discard_purge(struct project *project, const char *name, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(error) damaged = { 0 };
	AUTO(trash) trash = { 0 };
	const struct trash_entry *listed;
	int r = trash_list(&trash, project, err);

	if (r < 0)
		return r;
	listed = session_exists(project, name) ? NULL : trash_find(&trash, name);
	/* Its record is read only for its id, so a damaged session can be removed too. */
	if (listed) {
		trash_open_session(&session, project, &trash, listed);
		r = trash_remove(project, &trash, listed, err);
	} else {
		session_open(&session, project, name, &damaged);
		r = session_purge(project, name, err);
	}
	if (r < 0)
		return r;
	purge_reverts(project, &trash, session.id);
	return 0;
}

/* The agent may have worked on since, so this is a merge of the revert's opposite. */
static int restore_tree(struct plan *plan, struct changeset *changeset, const struct revert *revert,
			enum strategy strategy, struct error *err)
{
	const struct plan_options options = { .strategy = strategy };
	struct tree_changes *tree = list_push(&changeset->trees);
	const struct stack before = { .at = revert->stack.at + 1, .len = revert->stack.len - 1 };
	AUTO(view) present = { 0 };
	int r;

	tree->tree = session_tree(changeset->session, revert->tree);
	if (!tree->tree)
		return 0;
	r = stack_view(changeset->project, &revert->stack, &tree->base, err) ?:
	    stack_view(changeset->project, &before, &tree->own, err) ?:
	    stack_view(changeset->project, &tree->tree->own, &present, err) ?:
	    changes_between(&tree->changes, &tree->base, &tree->own, err);
	if (r >= 0)
		r = plan_onto(plan, changeset, tree, NULL, &present, &options, err);
	if (r >= 0 && plan->conflicts.len && strategy == STRATEGY_STOP)
		r = stop(err, "cannot bring the discarded paths back to '%s'",
			 changeset->session->name);
	return r < 0 ? r
		     : changes_push_layer(&plan->edits, NULL, FRESH_TIMES, changeset->project,
					  &tree->tree->own, err);
}

int discard_reverse(struct undo *undo, struct project *project, const struct entry *entry,
		    enum strategy strategy, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(changeset) changeset = { .project = project, .session = &session };
	int r;

	if (!session_find(&session, project, entry->owner))
		return 0;
	r = session_require_stopped(&session, "undoing a discard", err);
	for (size_t i = 0; r >= 0 && i < entry->reverts.len; i++) {
		AUTO(plan) plan = { 0 };

		r = restore_tree(&plan, &changeset, &entry->reverts.at[i], strategy, err);
		if (plan.conflicts.len)
			swap(&undo->plan, &plan);
	}
	session.written = write_epoch_begin();
	return r < 0 ? r : session_save(&session, DURABLE, err) ?: 1;
}
