/* Bringing what the agent staged, and did not commit, into the user's index. */
#include "history/import.h"
#include "session/git/staging.h"
#include "session/util/text.h"

/* The index is the agent's, and may name objects that are missing, or that are no files. */
static int check_blobs(const struct repo_import *import, struct error *err)
{
	AUTO(buffer) names = { 0 };

	list_each (delta, &import->staged)
		if (delta->new.mode && delta->new.mode != MODE_GITLINK)
			buffer_format(&names, "%s^{blob}\n", delta->new.id.hex);
	if (!names.len)
		return 0;
	return git_run(&import->merger.git, GIT_IO(.input = &names), err, "rev-list", "--objects",
		       "--quiet", "--stdin");
}

/* Writing the entries as a tree makes git check each path and mode. */
int repo_import_read_staged(struct repo_import *import, struct error *err)
{
	AUTO(deltas) changed = take(&import->staged);
	const struct merger *merger = &import->merger;
	struct oid committed, staged;
	int r;

	if (!changed.len)
		return 0;
	r = tree_of(merger->odb, &import->own.head, &committed, err);
	if (r < 0)
		return r;
	r = tree_edit(merger, &committed, &changed, &staged, err);
	if (r < 0 || oid_equal(&committed, &staged))
		return r;
	r = diff_trees(merger->odb, &committed, &staged, &import->staged, err);
	if (r < 0)
		return r;
	return check_blobs(import, err);
}

static bool is_content(const struct delta *delta)
{
	return delta->new.mode && delta->new.mode != MODE_GITLINK;
}

void describe_staged(struct history *history, struct repo_import *import)
{
	const struct history_import *importer = history->importer;
	AUTO(strings) added = { 0 }, removed = { 0 }, unseen = { 0 };

	list_each (delta, &import->staged) {
		AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);

		strings_add(delta->new.mode ? &added : &removed, delta->path);
		if (is_content(delta) && !repo_import_shows(import, importer, delta))
			strings_add(&unseen, delta->path);
		if (is_content(delta) &&
		    delta_is_held(history->importer, importer->changes, path, delta))
			strings_add(&import->staged_held, delta->path);
	}
	repo_import_say_paths(import, &history->notices, &added, "staged:");
	repo_import_say_paths(import, &history->notices, &removed, "staged for removal:");
	repo_import_say_paths(import, &history->notices, &unseen,
			      "other content than the diff shows is staged for");
}

static const struct change *change_at(const struct repo_import *import,
				      const struct history_import *importer,
				      const struct delta *delta)
{
	AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);

	return changes_find(importer->changes, path);
}

/* A held path needs approval in the index too, since `git checkout .` would make it a file. */
static bool is_approved(const struct repo_import *import, const struct history_import *importer,
			const struct delta *delta)
{
	const struct change *change = change_at(import, importer, delta);

	if (!strings_search(&import->staged_held, delta->path))
		return true;
	return change && selection_has(importer->selection, change) &&
	       repo_import_shows(import, importer, delta);
}

void repo_import_approved_staged(const struct repo_import *import,
				 const struct history_import *importer, struct deltas *approved)
{
	list_each (delta, &import->staged)
		if (is_approved(import, importer, delta))
			deltas_add(approved, delta->path, delta->old, delta->new);
}

/* Puts `staging` on top of the entries that the commits change. */
static void add_entries(struct repo_import *import)
{
	struct update *update = &import->update;
	AUTO(deltas) committed = take(&update->entries);

	list_each (entry, &committed)
		if (!deltas_find(&import->staging, entry->path))
			deltas_add(&update->entries, entry->path, entry->old, entry->new);
	list_each (delta, &import->staging)
		deltas_add(&update->entries, delta->path,
			   (deltas_find(&committed, delta->path) ?: delta)->old, delta->new);
	deltas_sort(&update->entries);
	if (!update->checkout)
		update->checkout = xstrdup(import->project.branch ?: "HEAD");
}

/* If the user is on another branch than the agent, an entry is staged only with its file. */
static bool is_for_this_branch(const struct repo_import *import,
			       const struct history_import *importer, const struct delta *delta)
{
	const struct change *change = change_at(import, importer, delta);

	return refs_same_branch(&import->own, &import->project) ||
	       (change && selection_has(importer->selection, change));
}

void plan_staged(struct history *history, struct repo_import *import)
{
	AUTO(strings) held = { 0 }, overtaken = { 0 };
	AUTO(index) index = { 0 };

	deltas_release(&import->staging);
	if (!import->staged.len || import->keeps_out)
		return;
	if (import->repository)
		index_load_host(&index, import->repository->git_dir);
	list_each (delta, &import->staged) {
		const struct delta *entry = deltas_find(&import->update.entries, delta->path);
		const struct blob next = entry ? entry->new : index_blob(&index, delta->path);

		/* A commit of ours may have the file as it is, which is later than what was staged.
		 */
		if (blob_equal(&next, &delta->new) ||
		    (entry && !oid_is_null(&import->edits_commit) &&
		     repo_import_shows(import, history->importer, entry)))
			continue;
		if (!is_approved(import, history->importer, delta))
			strings_add(&held, delta->path);
		else if (!blob_equal(&next, &delta->old) ||
			 !is_for_this_branch(import, history->importer, delta))
			strings_add(&overtaken, delta->path);
		else
			deltas_add(&import->staging, delta->path, delta->old, delta->new);
	}
	if (import->staging.len)
		add_entries(import);
	repo_import_say_paths(import, &history->report, &held, "held, and so not staged:");
	repo_import_say_paths(import, &history->report, &overtaken,
			      "not staged, since you have another version or branch:");
}
