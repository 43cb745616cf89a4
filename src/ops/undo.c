#include "session/ops/undo.h"

#include "ops/unmerged.h"
#include "session/diff/rename.h"
#include "session/history/history.h"
#include "session/ops/commit.h"
#include "session/ops/discard.h"
#include "session/ops/merge-base.h"
#include "session/store/gc.h"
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
	bool changed = merge_bases_revert(&session->now, entry);

	list_each (checkpoint, &session->checkpoints)
		changed |= merge_bases_revert(&checkpoint->snapshot, entry);
	return changed ? journal_save_session(journal, session, err) : 0;
}

/* Takes the entry's layers off the merge bases of its session, and of that session's forks. */
static int unstack(struct session *owner, const struct entry *entry, struct journal *journal,
		   struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = entry->stacked.len ? session_names(journal->project, &names, err) : 0;

	if (r < 0)
		return r;
	list_each (name, &names) {
		AUTO(session) other = { 0 };
		AUTO(error) damaged = { 0 };

		if (owner->project && streq(*name, owner->name))
			r = unstack_session(owner, entry, journal, err);
		else if (session_open(&other, journal->project, *name, &damaged) == 0)
			r = unstack_session(&other, entry, journal, err);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Whether the layers that the entry put on a merge base, or their squash, are still there. */
static bool is_stacked(const struct stack *base, const struct entry *entry)
{
	list_each (layer, &entry->stacked)
		if (stack_contains(base, *layer))
			return true;
	list_each (squash, &entry->squashes)
		if (stack_contains(base, squash->layer))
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
	AUTO(selection) contents = { 0 };
	int r;

	if (!tree || is_stacked(&tree->base, entry))
		return 0;
	list_each (change, reversed)
		selection_set(&contents, reversed, change, !change->same_content);
	r = changes_push_layer(reversed, &contents, KEEP_TIMES, owner->project, &tree->base, err);
	if (r < 0)
		return r;
	return journal_save_session(journal, owner, err);
}

/* Finds a file that the commit wrote or replaced. -ENODATA if the layer lacks it. */
static int find_version(struct project *project, struct id layer, const char *path, mode_t mode,
			struct version *version, struct error *err)
{
	int root = layer_open(project, layer, err);
	int r;

	if (root < 0)
		return root;
	r = version_find(root, path, version);
	if (r == 0 && (version->mode ^ mode) & S_IFMT)
		r = -ENODATA;
	if (r < 0)
		return fail(err, -r, "the trash is damaged: cannot read '%s' in layer %s",
			    quote(path), layer.text);
	version->mode = mode;
	return 0;
}

/* The change from what a step wrote to what it displaced, but for its path. */
static int reverse_step(struct changeset *changeset, const struct entry *entry,
			const struct steps *steps, const struct step *step, struct change *change,
			struct error *err)
{
	struct strings *names = &changeset->scratch_names;
	mode_t before = step->old.mode;
	int r = 0;

	/* A FIFO or socket that a commit was told to replace has no content to bring back. */
	if (!version_is_copyable(&step->old))
		before = 0;
	*change = (struct change){
		.old.mode = step->new.mode,
		.new.mode = before,
		.same_content = step->mode_only,
	};
	if (step_has_content(step))
		r = find_version(changeset->project, step->layer, step->new.path, step->new.mode,
				 &change->old, err);
	if (r < 0 || step->mode_only || !before || S_ISDIR(before))
		return r;
	strings_add(names, step_displaced(steps, step).text);
	return find_version(changeset->project, entry->displaced, names->at[names->len - 1], before,
			    &change->new, err);
}

/* A file that the trash has shed stays in the project as it is. */
static int reverse_steps(const struct undo *undo, struct changeset *changeset,
			 const struct entry *entry, const struct steps *steps, size_t root,
			 struct error *err)
{
	struct changes *changes = &changeset->trees.at[root].changes;

	list_each (step, steps) {
		struct change change;
		int r;

		if (step->root != root)
			continue;
		r = reverse_step(changeset, entry, steps, step, &change, err);
		if (r == -ENODATA && undo->shed) {
			error_release(err);
			continue;
		}
		if (r < 0)
			return r;
		change.path = xstrdup(step->path);
		*list_push(changes) = change;
	}
	return 0;
}

static int plan_root(struct undo *undo, struct changeset *changeset, struct tree_changes *tree,
		     enum strategy strategy, struct journal *journal, struct error *err)
{
	const char *root = tree->tree->source;
	bool is_project = streq(root, changeset->project->path);
	const struct plan_options options = { .strategy =
						      is_project ? strategy : STRATEGY_PROJECT };
	AUTO(plan) other = { 0 };
	struct plan *plan = is_project ? &undo->plan : &other;
	int r = renames_find(&tree->changes, err);

	if (r < 0)
		return r;
	r = plan_commit(plan, changeset, tree, NULL, &options, err);
	if (r < 0)
		return r;
	list_each (conflict, &other.conflicts)
		strings_adopt(&undo->left, path_join(root, conflict->path));
	if (plan->conflicts.len && options.strategy == STRATEGY_STOP)
		return stop(err, "cannot undo the commit of '%s'", undo->session);
	r = steps_add(&journal->steps, changeset->project, root, &plan->edits, err);
	return r < 0 ? r : unmerged_stage(plan, changeset->project, journal->dir, err);
}

/* Undo merges the reverse of the commit into the project, so later edits are kept. */
static int plan_reverse(struct undo *undo, struct session *owner, const struct entry *entry,
			const struct steps *steps, enum strategy strategy, struct journal *journal,
			struct error *err)
{
	AUTO(changeset) changeset = { .project = journal->project };
	int r;

	for (size_t root = 0; root < steps->roots.len; root++) {
		char *path = steps->roots.at[root].path;
		struct tree source = { .kind = streq(path, changeset.project->path) ? TREE_PROJECT
										    : TREE_STATE,
				       .source = path };
		struct tree_changes *tree = list_push(&changeset.trees);

		tree->tree = &source;
		r = reverse_steps(undo, &changeset, entry, steps, root, err);
		if (r < 0)
			return r;
		r = plan_root(undo, &changeset, tree, strategy, journal, err);
		if (r < 0)
			return r;
		if (source.kind == TREE_PROJECT) {
			r = unsync(owner, entry, &tree->changes, journal, err);
			if (r < 0)
				return r;
		}
	}
	return 0;
}

static int try_undo(struct undo *undo, struct project *project, const struct entry *entry, int dir,
		    const char *name, enum strategy strategy, struct error *err)
{
	AUTO(journal) journal = { 0 };
	AUTO(steps) steps = { 0 };
	AUTO(session) owner = { 0 };
	int r;

	if (faccessat(dir, ENTRY_SESSION, F_OK, 0) < 0)
		session_find(&owner, project, entry->owner);
	r = steps_load(&steps, project, dir, err);
	if (r < 0)
		return r;
	r = journal_begin(&journal, project, ACTION_UNDO, entry->session, err);
	if (r < 0)
		return r;
	r = history_stage_undo(project, dir, journal.dir, err);
	if (r < 0)
		return r;
	r = plan_reverse(undo, &owner, entry, &steps, strategy, &journal, err);
	if (r < 0)
		return r;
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

static int undo_commit(struct undo *undo, struct project *project, const struct entry *entry,
		       int dir, const char *name, enum strategy strategy, struct error *err)
{
	for (int attempts = 0; attempts < COMMIT_ATTEMPTS; attempts++) {
		int r;

		plan_release(&undo->plan);
		strings_release(&undo->left);
		r = try_undo(undo, project, entry, dir, name, strategy, err);
		if (r != -ESTALE)
			return r;
	}
	stop(err, "cannot undo the commit of '%s': %s, each of %d times", undo->session,
	     err->message, COMMIT_ATTEMPTS);
	return hint(err, "nothing was changed; undo again when nothing else writes to it");
}

/* An undo cannot take layers off the merge base of a fork that is in the trash, or was squashed. */
static int check_order(const struct trash *trash, const struct trash_entry *listed,
		       const struct entry *entry, struct error *err)
{
	for (const struct trash_entry *later = trash->at; later < listed; later++) {
		AUTO(marks) marks = { 0 };

		mark_entry(&marks, trash->dir, later->name);
		list_each (layer, &entry->stacked) {
			if (!marks_have(&marks, *layer))
				continue;
			stop(err, "cannot undo the commit of '%s' yet: '%s' built on it",
			     listed->session, later->session);
			return hint(err, "'session undo %s' comes first", later->session);
		}
	}
	return 0;
}

/* Returns 0 if the entry turns out to be void, as a discard that was killed leaves it. */
static int undo_entry(struct undo *undo, struct project *project, const struct trash *trash,
		      const struct trash_entry *listed, enum strategy strategy, struct error *err)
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
	undo->shed = trash_has(trash, listed, "shed");
	if (undo->action == ACTION_COMMIT) {
		r = check_order(trash, listed, &entry, err);
		if (r < 0)
			return r;
		r = undo_commit(undo, project, &entry, dir, listed->name, strategy, err);
		return r < 0 ? r : 1;
	}
	undo->returned = trash_has(trash, listed, ENTRY_SESSION);
	if (undo->returned) {
		free(take(&undo->session));
		r = trash_restore(project, dir, listed->session, &undo->session, err);
		if (r < 0)
			return r;
		r = 1;
	} else {
		r = entry.session ? discard_reverse(undo, project, &entry, strategy, err) : 0;
	}
	if (r >= 0)
		project_dispose(project, trash->dir, listed->name);
	return r;
}

int undo_last(struct undo *undo, struct project *project, const char *name, enum strategy strategy,
	      struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = trash_list(&trash, project, err);

	for (size_t i = 0; r == 0 && i < trash.len; i++) {
		const struct trash_entry *listed = &trash.at[i];

		undo->has_more = !name && i + 1 < trash.len && listed[1].number == listed->number;
		if (!name || streq(listed->session, name))
			r = undo_entry(undo, project, &trash, listed, strategy, err);
	}
	if (r == 0 && name)
		return stop(err, "the trash has no commit or discard of '%s'", quote(name));
	if (r == 0)
		return stop(err, "nothing to undo in '%s'", quote(project->path));
	return r < 0 ? r : 0;
}

/* After a kill between the two renames, undo finds the session back and its record as it was. */
static int reopen(struct undo *undo, struct project *project, const struct trash *trash,
		  const struct trash_entry *listed, struct error *err)
{
	AUTO_FD int dir = tree_open(trash->dir, listed->name, O_RDONLY | O_DIRECTORY);
	AUTO_FD int session = dir < 0 ? dir : tree_open(dir, ENTRY_SESSION, O_PATH | O_DIRECTORY);
	int r;

	if (session < 0)
		return fail(err, -session, "cannot bring '%s' back from the trash",
			    listed->session);
	r = trash_restore(project, dir, listed->session, &undo->session, err);
	if (r < 0)
		return r;
	r = tree_rename(dir, "accepted", session, SESSION_RECORD, 0);
	if (r < 0)
		return fail(err, -r, "cannot bring '%s' back from the trash", listed->session);
	undo->returned = true;
	undo->shed = trash_has(trash, listed, "shed");
	return 1;
}

int undo_reopen(struct undo *undo, struct project *project, const char *name, struct error *err)
{
	AUTO(trash) trash = { 0 };
	int r = trash_list(&trash, project, err);

	if (r < 0)
		return r;
	list_each (listed, &trash) {
		if (name && !streq(listed->session, name))
			continue;
		if (!trash_has(&trash, listed, ENTRY_SESSION) ||
		    !trash_has(&trash, listed, "accepted"))
			return 0;
		return reopen(undo, project, &trash, listed, err);
	}
	return 0;
}
