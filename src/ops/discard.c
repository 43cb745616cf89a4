#include "session/ops/discard.h"

#include "session/ops/checkpoint.h"
#include "session/ops/give-way.h"
#include "session/ops/outside.h"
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
static int discard_selected(struct changeset *changeset, struct selection *selection,
			    struct error *err)
{
	struct session *session = changeset->session;
	AUTO(entry) entry = { ACTION_DISCARD, xstrdup(session->name), session->id };
	AUTO(trash) trash = { 0 };
	AUTO_FD int dir = -1;
	int r = trash_list(&trash, changeset->project, err);

	if (r < 0)
		return r;
	list_each (tree, &changeset->trees) {
		r = revert_tree(changeset->project, tree, selection, &entry, err);
		if (r < 0)
			return r;
	}
	dir = trash_add(changeset->project, &trash, session->name);
	r = dir < 0 ? dir : entry_save(&entry, dir, DURABLE);
	if (r < 0)
		return fail(err, -r, "cannot write to '%s/trash'",
			    quote(changeset->project->state_path));
	forks_forget(session);
	session->written = write_epoch_begin();
	return session_save(session, DURABLE, err);
}

int discard_paths(struct session *session, const struct settings *settings,
		  const struct strings *paths, size_t *count, struct error *err)
{
	AUTO(changeset) changeset = { 0 };
	AUTO(selection) selection = { 0 };
	int r = give_way_or_refuse(session, "discarding paths", err);

	if (r < 0)
		return r;
	r = changeset_load(&changeset, session, settings, err);
	if (r < 0)
		return r;
	r = outside_add(&changeset, err);
	if (r < 0)
		return r;
	r = changeset_check_paths(&changeset, paths, err);
	if (r < 0)
		return r;
	list_each (tree, &changeset.trees) {
		list_each (change, &tree->changes) {
			bool matches = changeset_matches(tree, change, paths);

			selection_set(&selection, &tree->changes, change, matches);
			*count += matches && !change_is_implied(&tree->changes, change);
		}
	}
	return discard_selected(&changeset, &selection, err);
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

/* Removes the session of this name, or else the newest in the trash, with its discarded paths. */
static int purge_session(struct project *project, const char *name, struct error *err)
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

/* Reads no record of a stopped session, so that a damaged one can be discarded too. */
static int add_stopped(struct discard *discard, struct workspace *workspace, const char *given,
		       struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(error) damaged = { 0 };
	char *name = NULL;

	if (session_resolve(&workspace->project, given, &name, err) < 0)
		return workspace_hint_missing(workspace, given, err);
	strings_adopt(&discard->stopped, name);
	if (!session_name_is_running(&workspace->project, name))
		return 0;
	if (session_open(&session, &workspace->project, name, &damaged) < 0)
		return session_refuse_running(name, "discarding it", err);
	return give_way_or_refuse(&session, "discarding it", err);
}

int discard_begin(struct discard *discard, struct workspace *workspace, const struct strings *given,
		  struct error *err)
{
	struct project *project = &workspace->project;
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	r = trash_list(&discard->trash, project, err);
	if (r < 0)
		return r;
	if (!given->len) {
		r = add_stopped(discard, workspace, NULL, err);
		if (r < 0)
			return r;
	}
	list_each (name, given) {
		if (session_exists(project, *name) || !trash_find(&discard->trash, *name)) {
			r = add_stopped(discard, workspace, *name, err);
			if (r < 0)
				return r;
		} else if (discard->purge) {
			strings_add(&discard->names, *name);
		} else {
			refuse(err, ENOENT, "'%s' is in the trash already", *name);
			return hint(err, "'session discard --purge %s' removes it for good", *name);
		}
	}
	strings_sort(&discard->names);
	strings_sort(&discard->stopped);
	strings_extend(&discard->names, &discard->stopped);
	return 0;
}

int discard_one(const struct discard *discard, struct workspace *workspace, const char *name,
		struct error *err)
{
	if (discard->purge)
		return purge_session(&workspace->project, name, err);
	return trash_session(&workspace->project, &discard->trash, name, err);
}

int discard_finish(const struct discard *discard, struct workspace *workspace, struct error *err)
{
	uint64_t freed = 0;

	list_each (name, &discard->stopped)
		if (workspace_hook(
			    workspace,
			    &(struct hook_event){ .hook = HOOK_POST_DISCARD, .session = *name },
			    err) < 0)
			return error_result(err);
	if (!discard->purge || !store_is_nearly_full(&workspace->store))
		return 0;
	/* The user's next command needs the room, so this is not left to the background. */
	project_unlock(&workspace->project);
	return maintenance_now(&workspace->project, workspace_trash_limits(workspace), &freed, err);
}

void discard_release(struct discard *discard)
{
	strings_release(&discard->names);
	strings_release(&discard->stopped);
	trash_release(&discard->trash);
}

/* The agent may have changed the paths again, so the discarded changes are merged back in. */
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
	r = stack_view(changeset->project, &revert->stack, &tree->base, err);
	if (r < 0)
		return r;
	r = stack_view(changeset->project, &before, &tree->own, err);
	if (r < 0)
		return r;
	r = stack_view(changeset->project, &tree->tree->own, &present, err);
	if (r < 0)
		return r;
	r = changes_between(&tree->changes, &tree->base, &tree->own, err);
	if (r < 0)
		return r;
	r = plan_onto(plan, changeset, tree, NULL, &present, &options, err);
	if (r < 0)
		return r;
	if (plan->conflicts.len && strategy == STRATEGY_STOP)
		return stop(err, "cannot bring the discarded paths back to '%s'",
			    changeset->session->name);
	return changes_push_layer(&plan->edits, NULL, FRESH_TIMES, changeset->project,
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
	r = give_way_or_refuse(&session, "undoing a discard", err);
	if (r < 0)
		return r;
	list_each (revert, &entry->reverts) {
		AUTO(plan) plan = { 0 };

		r = restore_tree(&plan, &changeset, revert, strategy, err);
		if (plan.conflicts.len)
			swap(&undo->plan, &plan);
		if (r < 0)
			return r;
	}
	session.written = write_epoch_begin();
	r = session_save(&session, DURABLE, err);
	return r < 0 ? r : 1;
}
