/*
 * Parting the agent's work from the edits that the user had not committed when the session began.
 *
 * It is one three-way merge. The base is the user's files, one side is the user's HEAD, and the
 * other is what the agent made. Going from the files to HEAD takes the user's edits back, and an
 * edit that the agent left out of its commit is then the same change on both sides. So it does not
 * matter whether the agent committed all of the user's edits, some of them, or none.
 */
#include "history/edits.h"
#include "session/diff/patch.h"
#include "session/git/queries.h"
#include "session/util/text.h"

void users_edits_release(struct users_edits *users)
{
	inventory_release(&users->inventory);
	deltas_release(&users->changes);
	deltas_release(&users->copies);
	deltas_release(&users->spared);
}

/* No file shows where a submodule points, so a new gitlink is nothing that the diff showed. */
static void list_touched(const struct deltas *deltas, struct strings *paths,
			 struct tree_edits *edits)
{
	list_each (delta, deltas)
		if (!delta_is_gitlink(delta))
			strings_add(paths, delta->path);
		else if (edits && delta->new.mode == MODE_GITLINK)
			deltas_add(&edits->entries, delta->path, delta->old, delta->new);
}

/* The files that a commit adds and that are gone again, so that no diff shows them. */
static void list_passing(const struct users_edits *users, const struct revisions *commits,
			 struct deltas *passing)
{
	const struct view *own = &changeset_project_tree(users->importer->changeset)->own;

	list_each (commit, commits) {
		list_each (delta, &commit->deltas) {
			struct version file;

			if (!delta->old.mode && S_ISREG(delta->new.mode) &&
			    !deltas_find(&users->changes, delta->path) &&
			    view_find(own, delta->path, &file) == 0 && !file.mode)
				deltas_add(passing, delta->path, delta->old, delta->new);
		}
	}
}

static bool is_moved(const struct revisions *commits, const char *from, const char *to)
{
	list_each (commit, commits) {
		const struct delta *source = deltas_find(&commit->deltas, from);

		if (source && !source->new.mode && deltas_find(&commit->deltas, to))
			return true;
	}
	return false;
}

/* A merge follows a file that was moved, but not a copy, such as the backup that sed leaves. */
static int find_copies(struct users_edits *users, const struct revisions *commits,
		       struct error *err)
{
	const struct merger *merger = &users->import->merger;
	struct oid sources = empty_tree(merger->hash), targets = sources;
	const struct blob none = { 0 };
	AUTO(deltas) passing = { 0 };
	AUTO(buffer) output = { 0 };
	struct fields fields;
	int r;

	list_passing(users, commits, &passing);
	if (!passing.len || !users->changes.len)
		return 0;
	r = tree_edit(merger, &sources, &users->changes, &sources, err);
	if (r < 0)
		return r;
	r = tree_edit(merger, &targets, &passing, &targets, err);
	if (r < 0)
		return r;
	r = git_run(&merger->git, GIT_IO(.output = &output), err, "diff-tree", "-r", "-z", "-C",
		    "--name-status", "--diff-filter=CR", sources.hex, targets.hex);
	if (r < 0)
		return r;
	fields = fields_of(&output);
	while (fields_take(&fields, '\0')) {
		const char *from = fields_take(&fields, '\0'), *to = fields_take(&fields, '\0');

		if (to && !is_moved(commits, from, to))
			deltas_add(&users->copies, to, none, none);
	}
	return 0;
}

/* The index sees through a filter that may not run here, or that gives other bytes each time. */
static bool is_unedited(const struct users_edits *users, const struct delta *committed)
{
	const struct merger *merger = &users->import->merger;
	struct version file;
	struct oid id;

	if (!committed || view_find(merger->files, committed->path, &file) < 0)
		return false;
	if (delta_is_gitlink(committed))
		return S_ISDIR(file.mode);
	return has_content(&file) &&
	       git_mode(file.mode) ==
		       committed->new.mode &&git_base_blob(
			       users->importer->queries, committed->path, merger->hash, &id) == 0 &&
	       oid_equal(&id, &committed->new.id);
}

static int add_edited(const struct users_edits *users, const struct strings *paths,
		      struct tree_edits *edits, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	AUTO(deltas) committed = { 0 };
	int r = tree_find(merger, &users->committed, paths, &committed, err);

	if (r < 0)
		return r;
	list_each (path, paths) {
		if (is_unedited(users, deltas_find(&committed, *path)))
			continue;
		r = tree_edits_add_base(edits, users->import, users->importer, *path, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int users_edits_read(struct users_edits *users, const struct repo_import *import,
		     const struct history_import *importer, const struct revisions *commits,
		     struct error *err)
{
	AUTO(strings) paths = { 0 };
	AUTO(tree_edits) edits = { .only = users->only };
	int r;

	users->import = import;
	users->importer = importer;
	r = inventory_load(&users->inventory, &importer->scan.layout.git.base, "");
	if (r < 0)
		return fail(err, -r, "cannot tell what you had staged");
	r = tree_of(import->merger.odb, &import->base.head, &users->committed, err);
	if (r < 0)
		return r;

	list_touched(&import->net, &paths, &edits);
	list_touched(&import->staged, &paths, NULL);
	list_each (commit, commits)
		list_touched(&commit->deltas, &paths, NULL);
	list_each (change, importer->changes)
		if (change_goes_to_git(importer, change) &&
		    layout_repo_of(&importer->scan.layout, change->path) == import->repo)
			strings_add(&paths, change->path);
	strings_sort(&paths);
	r = add_edited(users, &paths, &edits, err);
	if (r < 0)
		return r;
	r = tree_edits_write(&edits, import, &users->committed, &users->edited, err);
	if (r < 0)
		return r;
	r = diff_trees(import->merger.odb, &users->committed, &users->edited, &users->changes, err);
	if (r < 0)
		return r;
	return find_copies(users, commits, err);
}

/* A plain merge: the merger's own allowances for the user's edits are for replays. */
static int merge(const struct users_edits *users, struct three_trees trees, struct oid *result,
		 struct strings *conflicts, struct error *err)
{
	struct merger merger = users->import->merger;
	const struct aliases none = { 0 };
	AUTO(deltas) changes = { 0 };
	int r;

	*result = oid_equal(&trees.base, &trees.ours) ? trees.theirs : trees.ours;
	if (oid_equal(&trees.base, &trees.ours) || oid_equal(&trees.base, &trees.theirs))
		return 0;
	r = diff_trees(merger.odb, &trees.base, &trees.theirs, &changes, err);
	if (r < 0)
		return r;
	merger.absorbed_edits = (struct deltas){ 0 };
	merger.submodules = &none;
	merger.settlement = users->settlement;
	trees.changes = &changes;
	return trees_merge(&merger, &trees, result, conflicts, err);
}

int users_edits_stop(const struct users_edits *users, const struct strings *paths,
		     struct error *err)
{
	AUTO(buffer) list = { 0 };

	add_paths(&list, "", paths);
	stop(err, "the session's work cannot be parted from your own edits to%s", list.data);
	return hint(err,
		    "commit those with git; 'session sync %s' then puts the session's work on top",
		    users->importer->changeset->session->name);
}

int users_edits_merge(const struct users_edits *users, struct three_trees trees, struct oid *result,
		      struct error *err)
{
	AUTO(strings) conflicts = { 0 };
	int r = merge(users, trees, result, &conflicts, err);

	if (r < 0 || !conflicts.len)
		return r;
	return users_edits_stop(users, &conflicts, err);
}

/*
 * A bare `git commit` takes what the user had staged, which may be in no file any more. Lists the
 * staged versions that `tree` has as they are, and those that it may have parts of.
 */
static int find_staged(const struct users_edits *users, const struct oid *tree,
		       struct deltas *whole, struct deltas *partial, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	AUTO(deltas) changes = { 0 };
	int r;

	if (!users->inventory.staged.len)
		return 0;
	r = diff_trees(merger->odb, &users->committed, tree, &changes, err);
	if (r < 0)
		return r;
	list_each (change, &changes) {
		const struct delta *staged = deltas_find(&users->inventory.staged, change->path);
		const struct delta *file = deltas_find(&users->changes, change->path);

		if (!staged || (file && oid_equal(&file->new.id, &staged->new.id)))
			continue;
		if (oid_equal(&staged->new.id, &change->new.id))
			deltas_add(whole, change->path, change->old, change->new);
		else if (change->new.mode && !oid_is_null(&staged->new.id))
			deltas_add(partial, change->path, change->old,
				   (struct blob){ change->old.mode ?: change->new.mode,
						  staged->new.id });
	}
	return 0;
}

static int restore_spared(const struct users_edits *users, const struct oid *tree,
			  struct oid *result, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	AUTO(deltas) removed = { 0 }, restored = { 0 };
	int r;

	if (!users->spared.len)
		return 0;
	r = diff_trees(merger->odb, result, tree, &removed, err);
	if (r < 0)
		return r;
	list_each (delta, &removed)
		if (deltas_find(&users->spared, delta->path))
			deltas_add(&restored, delta->path, delta->old, delta->new);
	return tree_edit(merger, result, &restored, result, err);
}

int users_edits_remove(const struct users_edits *users, const struct oid *tree, struct oid *result,
		       struct error *err)
{
	const struct merger *merger = &users->import->merger;
	struct three_trees trees = { users->edited, users->committed, *tree };
	AUTO(deltas) whole = { 0 }, partial = { 0 };
	int r = find_staged(users, tree, &whole, &partial, err);

	if (r < 0)
		return r;
	r = tree_edit(merger, &trees.base, &whole, &trees.base, err);
	if (r < 0)
		return r;
	r = tree_edit(merger, &trees.theirs, &users->copies, &trees.theirs, err);
	if (r < 0)
		return r;
	r = users_edits_merge(users, trees, &trees.theirs, err);
	if (r < 0)
		return r;
	trees.base = users->committed;
	r = tree_edit(merger, &trees.base, &partial, &trees.base, err);
	if (r < 0)
		return r;
	r = users_edits_merge(users, trees, result, err);
	if (r < 0)
		return r;
	return restore_spared(users, tree, result, err);
}

/* A file has the edits if merging them into it changes nothing. */
int users_edits_spare(struct users_edits *users, const struct oid *commit, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	struct three_trees trees = { .base = users->committed, .theirs = users->edited };
	AUTO(deltas) gained = { 0 }, lacking = { 0 };
	AUTO(strings) conflicts = { 0 };
	struct oid merged;
	int r = tree_of(merger->odb, commit, &trees.ours, err);

	if (r < 0)
		return r;
	r = diff_trees(merger->odb, &trees.base, &trees.ours, &gained, err);
	if (r < 0)
		return r;
	r = merge(users, trees, &merged, &conflicts, err);
	if (r < 0)
		return r;
	r = diff_trees(merger->odb, &trees.ours, &merged, &lacking, err);
	if (r < 0)
		return r;
	list_each (edit, &users->changes) {
		const struct delta *now = deltas_find(&gained, edit->path);

		if (delta_is_gitlink(edit) || (now && !now->new.mode == !edit->new.mode &&
					       !deltas_find(&lacking, edit->path) &&
					       !strings_contain(&conflicts, edit->path)))
			deltas_add(&users->spared, edit->path, edit->old, edit->new);
	}
	return 0;
}

static int remove_from_commit(const struct users_edits *users, const struct revisions *commits,
			      struct revision *commit, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	AUTO(oids) parents = { 0 };
	struct oid before;
	bool changed;
	int r = users_edits_remove(users, &commit->tree, &commit->replayed_tree, err);

	if (r < 0)
		return r;
	changed = !oid_equal(&commit->tree, &commit->replayed_tree);
	list_each (parent, &commit->parents) {
		const struct revision *known = revisions_find(commits, parent);
		const struct oid *now = known ? &known->replayed : parent;

		changed |= !oid_equal(now, parent);
		if (!oid_is_null(now))
			*list_push(&parents) = *now;
	}
	commit->replayed = commit->id;
	if (!changed)
		return 0;
	commit->replayed = parents.len ? parents.at[0] : (struct oid){ 0 };
	r = tree_of(merger->odb, &commit->replayed, &before, err);
	if (r < 0)
		return r;
	if (parents.len <= 1 && commit->deltas.len && oid_equal(&before, &commit->replayed_tree))
		return 0;
	return revision_write(merger, commit, &parents, false, err);
}

int users_edits_remove_from_commits(const struct users_edits *users, struct revisions *commits,
				    struct error *err)
{
	list_each (commit, commits)
		if (remove_from_commit(users, commits, commit, err) < 0)
			return wrap(err, "in commit %.10s", commit->id.hex);
	return 0;
}

/*
 * The two conflict if the agent has committed the user's edits and changed them further. The files
 * that it committed then count as having them.
 */
int users_edits_add(const struct users_edits *users, const struct oid *had, struct oid *result,
		    struct error *err)
{
	const struct merger *merger = &users->import->merger;
	struct three_trees trees = { users->committed, *had, users->edited };
	AUTO(strings) conflicts = { 0 };
	AUTO(deltas) reverts = { 0 };
	int r = merge(users, trees, result, &conflicts, err);

	if (r < 0 || !conflicts.len)
		return r;
	list_each (delta, &users->import->net)
		deltas_add(&reverts, delta->path, delta->new, delta->old);
	r = tree_edit(merger, &trees.theirs, &reverts, &trees.theirs, err);
	if (r < 0)
		return r;
	return users_edits_merge(users, trees, result, err);
}
