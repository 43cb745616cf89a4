#include "session/ops/sync.h"

#include "session/merge/classify.h"
#include "session/merge/text.h"
#include "session/ops/checkpoint.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#define UNRESOLVED_NOTE "unresolved"

/*
 * Build output may come from either side, and neither was built from the other's sources. So every
 * source that is new to one of them gets the present time.
 */
static void freshen_edits(struct plan *plan, const struct changeset *changeset, int64_t now)
{
	bool knows_sources = session_tree(changeset->session, "git");

	list_each (edit, &plan->edits)
		if (edit->class != CHANGE_IGNORED && (knows_sources || edit->old.mode))
			edit->new.mtime = now;
}

static int freshen_arrivals(const struct plan *plan, struct changeset *changeset,
			    const struct stack *own, int64_t now, struct error *err)
{
	const struct tree_changes *tree = &changeset->trees.at[0];
	AUTO(changes) arrivals = { 0 };
	AUTO(selection) sources = { 0 };
	AUTO(view) view = { 0 };
	int r = stack_view(changeset->project, own, &view, err)
			?: changes_between(&arrivals, &tree->own, &view, err);

	list_each (change, &arrivals) {
		selection_set(&sources, &arrivals, change,
			      S_ISREG(change->new.mode) && !change->same_content &&
				      !changes_find(&plan->edits, change->path) &&
				      !classifier_ignores(tree->classifier, change->path));
		change->new.mtime = now;
	}
	return r < 0 ? r
		     : changes_write_layer(&arrivals, &sources, KEEP_TIMES, &view, view.at[0], err);
}

/* The old upper cannot be reused: an opaque directory in it would hide the user's new files. */
int sync_project_tree(struct plan *plan, struct changeset *changeset, const struct stack *base,
		      struct error *err)
{
	const struct plan_options options = { .strategy = STRATEGY_MARKERS, .for_sync = true };
	struct tree_changes *tree = &changeset->trees.at[0];
	AUTO(stack) own = stack_copy(base);
	AUTO(strings) unresolved = { 0 };
	AUTO(view) target = { 0 };
	AUTO(selection) selection = { 0 };
	int64_t now = clock_now(CLOCK_REALTIME_COARSE);
	int r;

	list_each (change, &tree->changes)
		selection_set(&selection, &tree->changes, change, change->class != CHANGE_SKIPPED);
	selection_complete(&selection, &tree->changes);
	r = stack_view(changeset->project, base, &target, err)
		    ?: plan_onto(plan, changeset, tree, &selection, &target, &options, err);
	freshen_edits(plan, changeset, now);
	if (r >= 0)
		r = changes_push_layer(&plan->edits, NULL, KEEP_TIMES, changeset->project, &own,
				       err);
	/* A session with no changes has built nothing. */
	if (r >= 0 && tree->classifier)
		r = freshen_arrivals(plan, changeset, &own, now, err);
	if (r < 0)
		return r;
	swap(&tree->tree->own, &own);
	stack_release(&tree->tree->base);
	tree->tree->base = stack_copy(base);
	strings_extend(&unresolved, session_note(changeset->session, UNRESOLVED_NOTE));
	list_each (conflict, &plan->conflicts)
		strings_add(&unresolved, conflict->path);
	strings_sort(&unresolved);
	session_set_note(changeset->session, UNRESOLVED_NOTE, &unresolved);
	forks_forget(changeset->session);
	return 0;
}

static const char *why_unresolved(const struct change *change)
{
	if (!change->old.mode && has_suffix(change->path, ASIDE_SUFFIX))
		return "the session's version; move it into place, or remove it";
	if (S_ISREG(change->new.mode) && text_has_markers(&change->new) > 0 &&
	    !(S_ISREG(change->old.mode) && text_has_markers(&change->old) > 0))
		return "has conflict markers";
	return NULL;
}

/* Every file is looked at, since the agent may have moved the markers elsewhere. */
int sync_check_resolved(const struct changeset *changeset, const struct selection *selection,
			struct error *err)
{
	const char *name = changeset->session->name;
	AUTO(buffer) list = { 0 };

	if (!session_note(changeset->session, UNRESOLVED_NOTE)->len)
		return 0;
	list_each (change, &changeset->trees.at[0].changes) {
		const char *reason =
			selection_has(selection, change) ? why_unresolved(change) : NULL;

		if (reason)
			buffer_format(&list, "\n  %s  %s", quote(change->path), reason);
	}
	if (!list.len)
		return 0;
	stop(err, "conflicts from a sync are not resolved%s", list.data);
	return hint(err, "resolve them inside, with 'session run -n %s' or 'session open %s'", name,
		    name);
}
