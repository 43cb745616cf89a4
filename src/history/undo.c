/* Writing git's part of an undo's journal: the reverse of what a commit did to refs and indexes. */
#include "history/import.h"
#include "session/git/create.h"
#include "session/git/locks.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* Hints at `git revert` for a branch that has moved on. `move` is reversed already. */
static int offer_revert(const struct update *update, const struct git *git,
			const struct ref_move *move, struct error *err)
{
	AUTO_FREE char *range = format("%.12s..%.12s", move->new.hex, move->old.hex);
	AUTO(buffer) command = { 0 };

	if (oid_is_null(&move->new) || !update->checkout || !streq(update->checkout, move->name))
		return hint(err, "undo takes it back only from commit %.12s", move->old.hex);
	add_git_command(&command, *update->work_tree ? git->dir : NULL, "revert", range);
	return hint(err, "'%s' takes the commits back, and keeps those that came after",
		    command.data);
}

/*
 * Stops if the user has moved or checked out a branch since the commit. A kept ref that the user
 * has moved is only left alone.
 */
static int check_undone(const struct update *update, const struct git *git, const struct refs *refs,
			struct ref_move *move, struct error *err)
{
	const struct oid now = refs_find(refs, move->name);
	int r;

	if (skip_prefix(move->name, KEPT_REFS) || oid_equal(&now, &move->new)) {
		if (!oid_equal(&now, &move->old))
			move->old = move->new;
		return 0;
	}
	if (!oid_equal(&now, &move->old)) {
		stop(err, "'%s' has moved since", branch_name(move->name));
		return offer_revert(update, git, move, err);
	}
	r = update->checkout ? 0 : branch_is_checked_out(git, move->name, err);
	if (r <= 0)
		return r;
	stop(err, "'%s' has been checked out since", branch_name(move->name));
	return hint(err, "switch to another branch first");
}

static int reverse(struct update *update, const struct project *project, struct error *err)
{
	AUTO_REPOSITORY *repository = update_repository(update, project->path);
	const struct git git = { .dir = repository ? repository->work_tree : NULL };
	AUTO(refs) refs = { 0 };
	int r;

	if (!repository)
		return stop(err, "'%s/%s' is no longer a git repository", quote(project->path),
			    quote(update->work_tree));
	r = index_lock(repository, project->path, err);
	if (r < 0)
		return r;
	r = refs_read(&refs, &git, err);
	if (r < 0)
		return r;
	if (update->checkout && !streq(update->checkout, refs.branch ?: "HEAD")) {
		stop(err, "you have left '%s' since", branch_name(update->checkout));
		return hint(err, "switch back to it first");
	}
	update_reverse(update);
	list_each (move, &update->moves) {
		r = check_undone(update, &git, &refs, move, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int history_stage_undo(const struct project *project, int done, int journal, struct error *err)
{
	AUTO(updates) updates = { 0 }, declared = { 0 };
	int r = updates_load(&updates, done, err);

	if (r < 0 || !updates.len)
		return r;
	/* Recovery must know which indexes may be locked before any is. */
	list_each (update, &updates)
		list_push(&declared)->work_tree = xstrdup(update->work_tree);
	r = updates_save(&declared, journal, err);
	if (r < 0)
		return r;
	r = repositories_stage_undo(done, journal, err);
	if (r < 0)
		return r;
	list_each (update, &updates) {
		r = reverse(update, project, err);
		if (r < 0)
			return r;
	}
	return updates_save(&updates, journal, err);
}
