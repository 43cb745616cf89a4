#include "session/ops/sync.h"

#include "session/git/from.h"
#include "session/merge/classify.h"
#include "session/merge/text.h"
#include "session/ops/checkpoint.h"
#include "session/ops/give-way.h"
#include "session/ops/outside.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

/*
 * Build output may come from either side, and neither was built from the other's sources. So every
 * source that is new to one of them gets the present time.
 */
static void touch_edits(struct plan *plan, const struct changeset *changeset, int64_t now)
{
	bool knows_sources = session_tree(changeset->session, "git");

	list_each (edit, &plan->edits)
		if (edit->class != CHANGE_IGNORED && (knows_sources || edit->old.mode))
			edit->new.mtime = now;
}

static int touch_project_changes(const struct plan *plan, struct changeset *changeset,
				 const struct stack *own, int64_t now, struct error *err)
{
	const struct tree_changes *tree = changeset_project_tree(changeset);
	AUTO(changes) incoming = { 0 };
	AUTO(selection) sources = { 0 };
	AUTO(view) view = { 0 };
	int r = stack_view(changeset->project, own, &view, err);

	if (r < 0)
		return r;
	r = changes_between(&incoming, &tree->own, &view, err);
	if (r < 0)
		return r;
	list_each (change, &incoming) {
		selection_set(&sources, &incoming, change,
			      S_ISREG(change->new.mode) && !change->same_content &&
				      !changes_find(&plan->edits, change->path) &&
				      !classifier_ignores(tree->classifier, change->path));
		change->new.mtime = now;
	}
	return changes_write_layer(&incoming, &sources, KEEP_TIMES, &view, view.at[0], err);
}

/*
 * Makes `base` the merge base, and merges the session's changes onto it in a new upper layer. The
 * old upper layer cannot be reused: an opaque directory in it would hide the user's new files.
 */
static int sync_project_tree(struct plan *plan, struct changeset *changeset,
			     const struct stack *base, struct error *err)
{
	const struct plan_options options = { .strategy = STRATEGY_MARKERS, .for_sync = true };
	struct tree_changes *tree = changeset_project_tree(changeset);
	AUTO(stack) own = stack_copy(base);
	AUTO(strings) unresolved = { 0 };
	AUTO(view) target = { 0 };
	AUTO(selection) selection = { 0 };
	int64_t now = clock_now(CLOCK_REALTIME_COARSE);
	int r;

	list_each (change, &tree->changes)
		selection_set(&selection, &tree->changes, change, change->class != CHANGE_SKIPPED);
	selection_complete(&selection, &tree->changes);
	r = stack_view(changeset->project, base, &target, err);
	if (r < 0)
		return r;
	r = plan_onto(plan, changeset, tree, &selection, &target, &options, err);
	if (r < 0)
		return r;
	touch_edits(plan, changeset, now);
	r = changes_push_layer(&plan->edits, NULL, KEEP_TIMES, changeset->project, &own, err);
	if (r < 0)
		return r;
	/* A session with no changes has built nothing. */
	if (tree->classifier) {
		r = touch_project_changes(plan, changeset, &own, now, err);
		if (r < 0)
			return r;
	}
	swap(&tree->tree->own, &own);
	stack_release(&tree->tree->base);
	tree->tree->base = stack_copy(base);
	strings_extend(&unresolved, session_note(changeset->session, NOTE_UNRESOLVED));
	list_each (conflict, &plan->conflicts)
		strings_add(&unresolved, conflict->path);
	strings_sort(&unresolved);
	session_set_note(changeset->session, NOTE_UNRESOLVED, &unresolved);
	forks_forget(changeset->session);
	return 0;
}

static int freeze_at(struct frozen *frozen, const struct from *from, const struct sync *sync,
		     struct workspace *workspace, struct error *err)
{
	int r = freeze_project(frozen, &workspace->project, workspace->repository,
			       workspace->settings, sync->progress, err);

	if (r < 0)
		return r;
	return from_apply(from, frozen, &workspace->project, workspace->repository,
			  workspace->settings, err);
}

/*
 * Makes the commit `landed` the merge base, so that only the work since then is merged with what
 * others have added to the branch. The files move onto a clean `start` first, or the user's
 * uncommitted edits would pass for such work.
 */
static int advance_to_landed(struct sync *sync, struct workspace *workspace,
			     const struct oid *start, const struct oid *landed, struct error *err)
{
	struct tree *tree = changeset_project_tree(&sync->changeset)->tree;
	AUTO(frozen) clean = { 0 }, with_work = { 0 };
	AUTO(plan) plan = { 0 };
	int r = freeze_at(&clean, &(struct from){ .commit = *start }, sync, workspace, err);

	if (r < 0)
		return r;
	r = freeze_at(&with_work, &(struct from){ .commit = *landed }, sync, workspace, err);
	if (r < 0)
		return r;
	r = sync_project_tree(&plan, &sync->changeset, &clean.files, err);
	if (r < 0)
		return r;
	swap(&tree->base, &with_work.files);
	return changeset_load(&sync->unlanded, sync->changeset.session, workspace->settings, err);
}

/* A session that started from a ref follows that ref, and not the user's checkout. */
static int move_files(struct sync *sync, struct workspace *workspace, struct session *session,
		      struct error *err)
{
	AUTO(from) from = { 0 };
	struct oid start, landed;
	int r = from_recall(&from, workspace->repository, session, err);

	if (r < 0)
		return r;
	r = history_find_landed(&sync->history, from.branch, &start, &landed, err);
	if (r < 0)
		return r;
	r = oid_is_null(&landed) ? 0 : advance_to_landed(sync, workspace, &start, &landed, err);
	if (r < 0)
		return r;
	r = freeze_at(&sync->frozen, &from, sync, workspace, err);
	if (r < 0)
		return r;
	from_remember(&from, session);
	return sync_project_tree(&sync->plan,
				 oid_is_null(&landed) ? &sync->changeset : &sync->unlanded,
				 &sync->frozen.files, err);
}

static int move_session(struct sync *sync, struct workspace *workspace, struct session *session,
			struct error *err)
{
	int64_t began = clock_now(CLOCK_REALTIME);
	AUTO(changes) in_git = { 0 };
	int r = checkpoint_take(session, BEFORE_SYNC, err);

	if (r < 0)
		return r;
	r = history_prepare_sync(session, err);
	if (r < 0)
		return r;
	r = changeset_load(&sync->changeset, session, workspace->settings, err);
	if (r < 0)
		return r;
	r = history_read(&sync->history, &sync->changeset, NULL, err);
	if (r < 0)
		return r;
	r = history_remove_users_edits(&sync->history, err);
	if (r < 0)
		return r;
	r = outside_find_in_git(&in_git, session, workspace->settings, err);
	if (r < 0)
		return r;
	r = move_files(sync, workspace, session, err);
	if (r < 0)
		return r;
	r = history_sync(&sync->history, session, &sync->frozen, err);
	if (r < 0)
		return r;
	r = outside_restore_in_git(&in_git, session, err);
	if (r < 0)
		return r;
	session->now.synced = began;
	/* The old layers were on disk, so the new ones must be too before they replace those. */
	if (syncfs(session->dir) < 0)
		return fail(err, errno, "cannot write it to disk");
	return session_save(session, DURABLE, err);
}

int sync_session(struct sync *sync, struct workspace *workspace, struct session *session,
		 struct error *err)
{
	int r;

	r = give_way_or_refuse(session, "a sync", err);
	if (r < 0)
		return r;
	if (!session_tree(session, "project"))
		return refuse(err, EINVAL,
			      "'%s' works on the project itself, so there is nothing to sync",
			      session->name);
	if (move_session(sync, workspace, session, err) < 0)
		return wrap(err, "cannot sync '%s'", session->name);
	return 0;
}

void sync_release(struct sync *sync)
{
	plan_release(&sync->plan);
	history_release(&sync->history);
	changeset_release(&sync->unlanded);
	changeset_release(&sync->changeset);
	frozen_release(&sync->frozen);
}

/* Every file is looked at, since the agent may have moved the markers elsewhere. */
const char *sync_why_unresolved(const struct session *session, const struct change *change)
{
	if (!session_note(session, NOTE_UNRESOLVED)->len)
		return NULL;
	if (!change->old.mode && has_suffix(change->path, ASIDE_SUFFIX))
		return "the session's version; move it into place, or remove it";
	if (S_ISREG(change->new.mode) && text_has_markers(&change->new) > 0 &&
	    !(S_ISREG(change->old.mode) && text_has_markers(&change->old) > 0))
		return "has conflict markers";
	return NULL;
}

int sync_check_resolved(const struct changeset *changeset, const struct selection *selection,
			struct error *err)
{
	AUTO(buffer) list = { 0 };

	if (!session_note(changeset->session, NOTE_UNRESOLVED)->len)
		return 0;
	list_each (change, &changeset_project_tree(changeset)->changes) {
		const char *reason = selection_has(selection, change)
					     ? sync_why_unresolved(changeset->session, change)
					     : NULL;

		if (reason)
			buffer_format(&list, "\n  %s  %s", quote(change->path), reason);
	}
	if (!list.len)
		return 0;
	stop(err, "conflicts from a sync are not resolved%s", list.data);
	err->code = ERROR_FIX_INSIDE;
	return hint(err, "resolve them");
}
