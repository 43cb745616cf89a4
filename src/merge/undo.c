#include "session/merge/undo.h"

#include "session/merge/discard.h"
#include "session/merge/history.h"
#include "session/merge/rename.h"
#include "session/store/trash.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void undo_release(struct undo *undo)
{
	free(undo->session);
	plan_release(&undo->plan);
	strings_release(&undo->left);
	strings_release(&undo->kept);
}

static int unstack_session(struct session *session, const struct entry *entry,
			   struct journal *journal, struct error *err)
{
	bool changed = snapshot_unstack(&session->now, &entry->stacked);

	list_each (checkpoint, &session->checkpoints)
		changed |= snapshot_unstack(&checkpoint->snapshot, &entry->stacked);
	return changed ? journal_save_session(journal, session, err) : 0;
}

/* Takes the entry's layers off the merge bases of its session, and of that session's forks. */
static int unstack(struct session *owner, const struct entry *entry, struct journal *journal,
		   struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = entry->stacked.len ? session_names(journal->project, &names, err) : 0;

	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		AUTO(session) other = { 0 };
		AUTO(error) damaged = { 0 };

		if (owner->project && streq(names.at[i], owner->name))
			r = unstack_session(owner, entry, journal, err);
		else if (session_open(&other, journal->project, names.at[i], &damaged) == 0)
			r = unstack_session(&other, entry, journal, err);
	}
	return r;
}

static bool has_any(const struct stack *stack, const struct stack *layers)
{
	AUTO(stack) rest = stack_copy(stack);

	list_each (layer, layers)
		if (stack_remove(&rest, *layer))
			return true;
	return false;
}

/*
 * A sync has made the committed work part of the session's base. It is about to leave the project,
 * so it must be a change of the session's again.
 */
static int unsync(struct session *owner, const struct entry *entry, const struct changes *reversed,
		  struct journal *journal, struct error *err)
{
	struct tree *tree = owner->project ? session_tree(owner, "project") : NULL;

	if (!tree || has_any(&tree->base, &entry->stacked))
		return 0;
	return changes_push_layer(reversed, KEEP_TIMES, owner->project, &tree->base, err)
		       ?: journal_save_session(journal, owner, err);
}

static int find_image(struct project *project, struct id layer, const char *path, mode_t mode,
		      struct version *image, struct error *err)
{
	int root = layer_open(project, layer, err);
	int r = root < 0 ? root : version_find(root, path, image);

	if (root >= 0 && (r < 0 || (image->mode ^ mode) & S_IFMT))
		return fail(err, -r ?: ENOENT, "the trash is damaged: cannot read '%s' in layer %s",
			    quote(path), layer.text);
	image->mode = mode;
	return r;
}

/* The change from what a step wrote to what it displaced. */
static int reverse_step(struct work *work, const struct entry *entry, const struct steps *steps,
			const struct step *step, struct changes *changes, struct error *err)
{
	struct strings *names = &work->scratch_names;
	mode_t before = step->old.mode;
	struct change *change = list_push(changes);
	int r = 0;

	/* A FIFO or socket that a commit was told to replace has no content to bring back. */
	if (!version_is_copyable(&step->old))
		before = 0;
	*change = (struct change){
		.path = xstrdup(step->path),
		.old.mode = step->new.mode,
		.new.mode = before,
		.same_content = step->mode_only,
		.selected = true,
	};
	if (step_has_content(step))
		r = find_image(work->project, step->layer, step->new.path, step->new.mode,
			       &change->old, err);
	if (r < 0 || step->mode_only || !before || S_ISDIR(before))
		return r;
	strings_add(names, step_displaced(steps, step).text);
	return find_image(work->project, entry->displaced, names->at[names->len - 1], before,
			  &change->new, err);
}

static int plan_root(struct undo *undo, struct work *work, struct tree_work *tree,
		     enum resolution resolution, struct journal *journal, struct error *err)
{
	const char *root = tree->tree->source;
	bool is_project = streq(root, work->project->path);
	const struct plan_options options = { .resolution =
						      is_project ? resolution : RESOLVE_PROJECT };
	AUTO(plan) other = { 0 };
	struct plan *plan = is_project ? &undo->plan : &other;
	int r = renames_find(&tree->changes, err) ?: plan_commit(plan, work, tree, &options, err);

	if (r < 0)
		return r;
	list_each (conflict, &other.conflicts)
		strings_adopt(&undo->left, path_join(root, conflict->path));
	if (plan->conflicts.len && options.resolution == RESOLVE_STOP)
		return stop(err, "cannot undo the commit of '%s'", undo->session);
	return steps_add(&journal->steps, work->project, root, &plan->edits, err);
}

/* An undo is a merge like any other, of the commit's opposite. */
static int plan_reverse(struct undo *undo, struct session *owner, const struct entry *entry,
			const struct steps *steps, enum resolution resolution,
			struct journal *journal, struct error *err)
{
	AUTO(work) work = { .project = journal->project };
	int r = 0;

	for (size_t root = 0; r >= 0 && root < steps->roots.len; root++) {
		char *path = steps->roots.at[root].path;
		struct tree source = { .kind = streq(path, work.project->path) ? TREE_PROJECT
									       : TREE_STATE,
				       .source = path };
		struct tree_work *tree = list_push(&work.trees);

		tree->tree = &source;
		for (size_t i = 0; r >= 0 && i < steps->len; i++)
			if (steps->at[i].root == root)
				r = reverse_step(&work, entry, steps, &steps->at[i], &tree->changes,
						 err);
		if (r >= 0)
			r = plan_root(undo, &work, tree, resolution, journal, err);
		list_each (change, &tree->changes)
			change->selected = !change->same_content;
		if (r >= 0 && source.kind == TREE_PROJECT)
			r = unsync(owner, entry, &tree->changes, journal, err);
	}
	return r;
}

static int undo_commit(struct undo *undo, struct project *project, const struct entry *entry,
		       int dir, const char *name, enum resolution resolution, struct error *err)
{
	AUTO(journal) journal = { 0 };
	AUTO(steps) steps = { 0 };
	AUTO(session) owner = { 0 };
	int r;

	if (!entry->ends_session)
		session_find(&owner, project, entry->owner);
	r = steps_load(&steps, project, dir, err)
		    ?: journal_begin(&journal, project, ACTION_UNDO, entry->session, err);
	if (r == 0)
		r = plan_reverse(undo, &owner, entry, &steps, resolution, &journal, err)
			    ?: history_stage_undo(project, dir, journal.dir, err);
	if (r >= 0)
		r = unstack(&owner, entry, &journal, err);
	if (r < 0)
		return r;
	journal.entry.undoes = xstrdup(name);
	r = journal_run(&journal, err);
	strings_extend(&undo->kept, &journal.kept);
	undo->returned = journal.restored;
	if (journal.restored)
		swap(&undo->session, &journal.restored);
	return r;
}

/* Returns 0 if the entry turns out to be void, as a discard that was killed leaves it. */
static int undo_entry(struct undo *undo, struct project *project, const struct trash *trash,
		      const struct trash_entry *listed, enum resolution resolution,
		      struct error *err)
{
	AUTO_FD int dir = tree_open(trash->dir, listed->name, O_RDONLY | O_DIRECTORY);
	AUTO(entry) entry = { 0 };
	int r = dir < 0 ? dir : entry_load(&entry, dir);

	if (dir < 0 || (r < 0 && r != -ENOENT))
		return fail(err, -r, "cannot read '%s/trash/%s'", quote(project->state_path),
			    listed->name);
	free(undo->session);
	undo->session = xstrdup(listed->session);
	undo->action = r < 0 ? ACTION_DISCARD : entry.action;
	if (undo->action == ACTION_COMMIT)
		return undo_commit(undo, project, &entry, dir, listed->name, resolution, err) ?: 1;
	undo->returned = faccessat(dir, "session", F_OK, 0) == 0;
	if (undo->returned) {
		free(take(&undo->session));
		r = trash_restore(project, dir, listed->session, &undo->session, err) ?: 1;
	} else {
		r = entry.session ? discard_reverse(undo, project, &entry, resolution, err) : 0;
	}
	if (r >= 0)
		project_dispose(project, trash->dir, listed->name);
	return r;
}

/* Nothing that came later depends on such an entry, so it can be taken out of turn. */
static bool is_discard_of(const struct trash *trash, const struct trash_entry *listed,
			  const char *name)
{
	AUTO_FREE char *entry = path_join(listed->name, "entry");

	return streq(listed->session, name) && faccessat(trash->dir, entry, F_OK, 0) < 0;
}

int undo_last(struct undo *undo, struct project *project, const char *name,
	      enum resolution resolution, struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = trash_list(&trash, project, err);

	for (size_t i = 0; r == 0 && i < trash.len; i++)
		if (!name || is_discard_of(&trash, &trash.at[i], name))
			r = undo_entry(undo, project, &trash, &trash.at[i], resolution, err);
	if (r == 0 && name)
		return stop(err, "the trash has no discarded session named '%s'", quote(name));
	if (r == 0)
		return stop(err, "nothing to undo in '%s'", quote(project->path));
	return r < 0 ? r : 0;
}
