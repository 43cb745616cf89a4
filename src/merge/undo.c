#include "session/merge/undo.h"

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

static int revert_tree(struct project *project, struct tree_work *tree, struct entry *entry,
		       struct error *err)
{
	struct stack *own = &tree->tree->own;
	bool any = false;
	int r;

	changes_reverse(&tree->changes);
	list_each (change, &tree->changes) {
		change->class = CHANGE_ORDINARY;
		any |= change->selected;
	}
	if (!any)
		return 0;
	changes_complete_selection(&tree->changes);
	r = changes_push_layer(&tree->changes, FRESH_TIMES, project, own, err);
	if (r < 0)
		return r;
	stack_push(&entry->stacked, own->at[0]);
	return stack_grow(project, own, err);
}

/* The old bytes go in a layer of their own, between the old upper and a new one. */
int discard_selected(struct work *work, struct error *err)
{
	struct session *session = work->session;
	AUTO(entry) entry = { .action = ACTION_DISCARD, .session = xstrdup(session->name) };
	AUTO(trash) trash = { 0 };
	AUTO_FREE char *name = NULL;
	AUTO_FD int dir = -1;
	int r = trash_list(&trash, work->project, err);

	for (size_t i = 0; r >= 0 && i < work->trees.len; i++)
		r = revert_tree(work->project, &work->trees.at[i], &entry, err);
	if (r < 0)
		return r;
	name = trash_next_name(&trash, session->name);
	dir = open_or_make_dir(trash.dir, name);
	r = dir < 0 ? dir : entry_save(&entry, dir, DURABLE);
	if (r < 0)
		fail(err, -r, "cannot write to '%s/trash'", quote(work->project->state_path));
	session->written = spell_begin();
	if (r >= 0)
		r = session_save(session, DURABLE, err);
	return r;
}

/* Takes the entry's layers off every session that has them. A NULL journal saves them at once. */
static int unstack(struct project *project, const struct entry *entry, struct journal *journal,
		   struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = entry->stacked.len ? session_names(project, &names, err) : 0, count = 0;

	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		AUTO(session) session = { 0 };
		AUTO(error) damaged = { 0 };

		/* A fork that was made since the discard goes its own way. */
		if ((!journal && !streq(names.at[i], entry->session)) ||
		    session_open(&session, project, names.at[i], &damaged) < 0 ||
		    !session_unstack(&session, &entry->stacked))
			continue;
		count++;
		if (journal)
			r = journal_save_session(journal, &session, err);
		else
			r = session_require_stopped(&session, "undoing a discard", err)
				    ?: session_save(&session, DURABLE, err);
	}
	return r < 0 ? r : count;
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
	if (!S_ISREG(before) && !S_ISLNK(before) && !S_ISDIR(before))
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
static int plan_reverse(struct undo *undo, const struct entry *entry, const struct steps *steps,
			enum resolution resolution, struct journal *journal, struct error *err)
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
	}
	return r;
}

static int undo_commit(struct undo *undo, struct project *project, const struct entry *entry,
		       int dir, const char *name, enum resolution resolution, struct error *err)
{
	AUTO(journal) journal = { 0 };
	AUTO(steps) steps = { 0 };
	int r = steps_load(&steps, project, dir, err) ?:
		journal_begin(&journal, project, ACTION_UNDO, entry->session, err) ?:
		plan_reverse(undo, entry, &steps, resolution, &journal, err) ?: history_stage_undo(project, dir, journal.dir, err);

	if (r >= 0)
		r = unstack(project, entry, &journal, err);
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
		r = unstack(project, &entry, NULL, err);
	}
	if (r >= 0)
		project_dispose(project, trash->dir, listed->name);
	if (r != 0 || !entry.session)
		return r;
	/* Going on would reverse something that the user is not thinking of. */
	stop(err,
	     "cannot bring back the paths discarded from '%s': it was synced, rolled back or purged since",
	     entry.session);
	return hint(err, "its checkpoints may have them; another 'session undo' goes further back");
}

int undo_last(struct undo *undo, struct project *project, enum resolution resolution,
	      struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = trash_list(&trash, project, err);

	for (size_t i = 0; r == 0 && i < trash.len; i++)
		r = undo_entry(undo, project, &trash, &trash.at[i], resolution, err);
	if (r == 0)
		return stop(err, "nothing to undo in '%s'", quote(project->path));
	return r < 0 ? r : 0;
}
