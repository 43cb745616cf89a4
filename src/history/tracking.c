/*
 * What `git add -A` would do in the session, and its changed files do not tell: a file that is
 * untracked and ignored leaves the tree, so does a submodule that is gone, and a file may take its
 * mode from the index.
 */
#include "history/edits.h"
#include "session/git/queries.h"
#include "session/util/text.h"

void repo_import_reduce_staged(struct repo_import *import, const struct history_import *importer)
{
	AUTO(deltas) staged = take(&import->staged);

	list_each (delta, &staged) {
		bool counts = S_ISREG(delta->new.mode) && delta->new.mode != delta->old.mode;

		if (!changes_find(importer->changes, delta->path) &&
		    (importer->landing.is_partial || !delta->old.mode))
			continue;
		if (!delta->new.mode)
			counts = delta_is_gitlink(delta) ||
				 git_leaves_out(importer->queries, delta->path);
		if (counts || (delta->new.mode == MODE_GITLINK && !delta->old.mode))
			deltas_add(&import->tracking, delta->path, delta->old, delta->new);
	}
}

void describe_untracked(struct history *history, const struct repo_import *import,
			struct strings *lines)
{
	const struct history_import *importer = history->importer;
	AUTO(strings) paths = { 0 };

	if (!import->to_branch && !(import->commits_edits && import->keeps_out))
		return;
	list_each (change, importer->changes)
		if (change_goes_to_git(importer, change) && has_content(&change->new) &&
		    git_leaves_out(importer->queries, change->path))
			strings_add(&paths, change->path);
	repo_import_say_paths(import, lines, &paths,
			      "git ignores these files, so their edits stay in the session:");
	history->leaves_work |= paths.len > 0;
}

static bool is_asked_for(const struct users_edits *users, const char *path)
{
	const struct change *change = changes_find(users->importer->changes, path);

	return (!users->only || strings_search(users->only, path)) &&
	       (!change || change_is_ignored(change) ||
		selection_has(users->importer->selection, change));
}

static void list_paths(const struct users_edits *users, struct strings *paths)
{
	list_each (delta, &users->import->net)
		strings_add(paths, delta->path);
	list_each (delta, &users->import->tracking)
		strings_add(paths, delta->path);
	list_each (change, users->importer->changes)
		if (!change_is_ignored(change) && *change->path)
			strings_add(paths, change->path);
	strings_sort(paths);
}

/* What the agent has last made of a path in git, or NULL. */
static const struct delta *find_tracking(const struct repo_import *import, const char *path)
{
	return deltas_find(&import->tracking, path) ?: deltas_find(&import->net, path);
}

static mode_t mode_in(const struct view *view, const char *path)
{
	struct version version;

	return view_find(view, path, &version) < 0 ? 0 : version.mode;
}

/* A directory that the user had removed is their edit. One that has a repository is added again. */
static bool is_submodule_gone(const struct users_edits *users, const char *path)
{
	const struct tree_changes *tree = changeset_project_tree(users->importer->changeset);
	const struct delta *tracking = find_tracking(users->import, path);
	AUTO_FREE char *entry = path_join(path, ".git");

	if (!S_ISDIR(mode_in(&tree->own, path)))
		return S_ISDIR(mode_in(&tree->base, path)) || (tracking && !tracking->old.mode);
	return tracking && tracking->new.mode != MODE_GITLINK && !mode_in(&tree->base, entry);
}

/* Adds the modes of `modes` to `edits`, if git is set to disregard those of files. */
static int add_modes(const struct merger *merger, const struct deltas *modes, struct deltas *edits,
		     struct error *err)
{
	AUTO(buffer) trusts = { 0 };
	int r;

	if (!modes->len)
		return 0;
	r = git_run(&merger->git, GIT_IO(.output = &trusts), err, "config", "--type=bool",
		    "--default=true", "core.fileMode");
	if (r < 0 || skip_prefix(buffer_text(&trusts), "true"))
		return r;
	list_each (mode, modes)
		deltas_add(edits, mode->path, mode->old, mode->new);
	return 0;
}

int tree_follow_tracking(const struct users_edits *users, struct oid *tree, struct error *err)
{
	const struct merger *merger = &users->import->merger;
	AUTO(deltas) found = { 0 }, edits = { 0 }, modes = { 0 };
	AUTO(strings) paths = { 0 };
	int r;

	list_paths(users, &paths);
	r = tree_find(merger, tree, &paths, &found, err);
	if (r < 0)
		return r;
	list_each (entry, &found) {
		const struct delta *tracking = find_tracking(users->import, entry->path);

		if (!is_asked_for(users, entry->path))
			continue;
		if (entry_is_untracked(users, entry->path, entry->new.mode))
			deltas_add(&edits, entry->path, entry->new, (struct blob){ 0 });
		else if (tracking && S_ISREG(tracking->new.mode) && S_ISREG(entry->new.mode) &&
			 tracking->new.mode != entry->new.mode)
			deltas_add(&modes, entry->path, entry->new,
				   (struct blob){ tracking->new.mode, entry->new.id });
	}
	r = add_modes(merger, &modes, &edits, err);
	if (r < 0)
		return r;
	return tree_edit(merger, tree, &edits, tree, err);
}

bool entry_is_untracked(const struct users_edits *users, const char *path, mode_t mode)
{
	return mode == MODE_GITLINK ? is_submodule_gone(users, path)
				    : git_leaves_out(users->importer->queries, path);
}
