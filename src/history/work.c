/*
 * The tree of the git commit that gets a session's files, for -m, --branch and pr alike.
 *
 * Git passes over a path that it does not allow, and lets a file push aside whatever is in its
 * way, both without an error. So the finished tree is checked against the session's changes.
 */
#include "history/edits.h"
#include "session/git/queries.h"
#include "session/util/text.h"

/* A change that is held, ignored or not asked for leaves its path as the line has it. */
static int keep_unselected(const struct users_edits *users, const struct oid *line,
			   struct oid *tree, struct error *err)
{
	const struct history_import *importer = users->importer;
	const struct merger *merger = &users->import->merger;
	AUTO(deltas) changes = { 0 }, reverts = { 0 };
	int r = diff_trees(merger->odb, line, tree, &changes, err);

	if (r < 0)
		return r;
	list_each (delta, &changes) {
		const struct change *change = changes_find(importer->changes, delta->path);

		if (!change)
			continue;
		if (change_is_ignored(change)
			    ? change_has_content(change) &&
				      !git_leaves_out(importer->queries, delta->path)
			    : !selection_has(importer->selection, change))
			deltas_add(&reverts, delta->path, delta->new, delta->old);
	}
	return tree_edit(merger, tree, &reverts, tree, err);
}

/* Whether a staged submodule comes as plain files, or an untracked one stays. */
static bool is_submodule_wrong(const struct users_edits *users, const struct delta *staged,
			       const struct deltas *changes)
{
	if (staged->new.mode != MODE_GITLINK)
		return !changes_find(users->importer->changes, staged->path) &&
		       !deltas_find(changes, staged->path);
	list_each (change, changes)
		if (change->new.mode && path_within(change->path, staged->path))
			return true;
	return false;
}

/*
 * Lists what left the tree only to make room. The session never had such a file, so the user had
 * deleted it. Submodules that the tree gets wrong go to `lost`.
 */
static int find_displaced(const struct users_edits *users, const struct three_trees *trees,
			  struct strings *deleted, struct strings *lost, struct error *err)
{
	const struct repo_import *import = users->import;
	AUTO(deltas) changes = { 0 };
	int r = diff_trees(import->merger.odb, &trees->base, &trees->theirs, &changes, err);

	if (r < 0)
		return r;
	list_each (delta, &changes) {
		const struct change *change = changes_find(users->importer->changes, delta->path);

		if (delta->new.mode || (change && has_content(&change->old)) ||
		    (!delta_is_gitlink(delta) && deltas_find(&import->net, delta->path)) ||
		    entry_is_untracked(users, delta->path, delta->old.mode))
			continue;
		strings_add(delta_is_gitlink(delta) ? lost : deleted, delta->path);
	}
	list_each (delta, &import->tracking)
		if (delta_is_gitlink(delta) && is_submodule_wrong(users, delta, &changes))
			strings_add(lost, delta->path);
	return 0;
}

/* Filters and git's config have a say in content and permissions, so those are not compared. */
static bool holds(mode_t entry, const struct version *file)
{
	if (!has_content(file))
		return !entry || entry == MODE_GITLINK;
	return S_ISLNK(entry) || (S_ISREG(entry) && S_ISREG(file->mode));
}

/* `moved` is what the merge did. It may follow a rename, so there its input is what counts. */
static int find_lost(const struct users_edits *users, const struct oid *tree,
		     const struct deltas *moved, struct strings *lost, struct error *err)
{
	const struct history_import *importer = users->importer;
	AUTO(strings) paths = { 0 };
	AUTO(deltas) found = { 0 };
	int r;

	list_each (change, importer->changes)
		if (change_goes_to_git(importer, change) &&
		    layout_repo_of(&importer->scan.layout, change->path) == users->import->repo &&
		    (!users->only || strings_search(users->only, change->path)))
			strings_add(&paths, change->path);
	strings_sort(&paths);
	r = tree_find(&users->import->merger, tree, &paths, &found, err);
	if (r < 0)
		return r;
	list_each (path, &paths) {
		const struct change *change = changes_find(importer->changes, *path);
		const struct delta *entry = deltas_find(&found, *path);
		const struct delta *move = deltas_find(moved, *path);
		mode_t mode = entry ? entry->new.mode : 0;

		if (move && move->new.mode == mode)
			mode = move->old.mode;
		if (!holds(mode, change->amended ?: &change->new) &&
		    !git_leaves_out(importer->queries, *path))
			strings_add(lost, *path);
	}
	return 0;
}

static int check_tree(const struct users_edits *users, const struct three_trees *trees,
		      const struct oid *merged, const struct oid *tree, struct error *err)
{
	AUTO(strings) deleted = { 0 }, lost = { 0 };
	AUTO(deltas) moved = { 0 };
	AUTO(buffer) paths = { 0 };
	int r = find_displaced(users, trees, &deleted, &lost, err);

	if (r < 0)
		return r;
	if (deleted.len)
		return users_edits_stop(users, &deleted, err);
	r = diff_trees(users->import->merger.odb, &trees->theirs, merged, &moved, err);
	if (r < 0)
		return r;
	r = find_lost(users, tree, &moved, &lost, err);
	if (r < 0 || !lost.len)
		return r;
	strings_sort(&lost);
	add_paths(&paths, "", &lost);
	stop(err, "git cannot commit the session's changes to%s", paths.data);
	err->code = ERROR_FIX_INSIDE;
	return hint(err, "rename those paths, or take back the changes to them");
}

int tree_with_work(const struct users_edits *users, const struct oid *had, const struct oid *onto,
		   const struct oid *line, struct oid *result, struct error *err)
{
	struct three_trees trees = { .ours = *onto };
	AUTO(tree_edits) edits = { .only = users->only, .needs_filters = true };
	struct oid merged;
	int r = users_edits_add(users, had, &trees.base, err);

	if (r < 0)
		return r;
	r = tree_edits_add_session(&edits, users->import, users->importer, err);
	if (r < 0)
		return r;
	r = tree_edits_write(&edits, users->import, &trees.base, &trees.theirs, err);
	if (r < 0)
		return r;
	r = tree_follow_tracking(users, &trees.theirs, err);
	if (r < 0)
		return r;
	r = users_edits_merge(users, trees, &merged, err);
	if (r < 0)
		return r;
	*result = merged;
	r = line ? keep_unselected(users, line, result, err) : 0;
	if (r < 0)
		return r;
	return check_tree(users, &trees, &merged, result, err);
}
