/* Bringing what the agent staged, and did not commit, into the user's index. */
#include "history/import.h"
#include "session/git/staging.h"
#include "session/util/text.h"

/* The index is the agent's, and may name objects that are missing, or that are no files. */
static int check_blobs(const struct homecoming *home, struct error *err)
{
	AUTO(buffer) names = { 0 };

	list_each (delta, &home->staged)
		if (delta->new.mode && delta->new.mode != MODE_GITLINK)
			buffer_format(&names, "%s^{blob}\n", delta->new.id.hex);
	if (!names.len)
		return 0;
	return git_run(&home->merger.git, GIT_IO(.input = &names), err, "rev-list", "--objects",
		       "--quiet", "--stdin");
}

/* Going through a tree has git check each path and mode. */
int homecoming_read_staged(struct homecoming *home, struct error *err)
{
	AUTO(deltas) changed = take(&home->staged);
	const struct merger *merger = &home->merger;
	struct oid committed, staged;
	int r;

	if (!changed.len)
		return 0;
	r = tree_of(merger, &home->own.head, &committed, err);
	if (r >= 0)
		r = tree_edit(merger, &committed, &changed, &staged, err);
	if (r < 0 || oid_equal(&committed, &staged))
		return r;
	r = diff_trees(&merger->git, merger->hash, &committed, &staged, &home->staged, err);
	return r < 0 ? r : check_blobs(home, err);
}

static bool is_content(const struct delta *delta)
{
	return delta->new.mode && delta->new.mode != MODE_GITLINK;
}

void describe_staged(struct history *history, struct homecoming *home, const struct policy *policy)
{
	const struct landing *landing = history->landing;
	AUTO(strings) added = { 0 }, removed = { 0 }, unseen = { 0 };

	list_each (delta, &home->staged) {
		AUTO_FREE char *path = path_join(home->repo->work_tree, delta->path);

		strings_add(delta->new.mode ? &added : &removed, delta->path);
		if (is_content(delta) && !homecoming_shows(home, landing, delta))
			strings_add(&unseen, delta->path);
		if (is_content(delta) &&
		    delta_is_held(policy, &landing->changeset->trees.at[0].changes, path, delta))
			strings_add(&home->staged_held, delta->path);
	}
	homecoming_say_paths(home, &history->notices, &added, "staged:");
	homecoming_say_paths(home, &history->notices, &removed, "staged for removal:");
	homecoming_say_paths(home, &history->notices, &unseen,
			     "other content than the diff shows is staged for");
}

static const struct change *change_at(const struct homecoming *home, const struct landing *landing,
				      const struct delta *delta)
{
	AUTO_FREE char *path = path_join(home->repo->work_tree, delta->path);

	return changes_find(&landing->changeset->trees.at[0].changes, path);
}

/* The index gets nothing that a file may not: `git checkout .` would make it one. */
static bool is_approved(const struct homecoming *home, const struct landing *landing,
			const struct delta *delta)
{
	const struct change *change = change_at(home, landing, delta);

	if (!strings_search(&home->staged_held, delta->path))
		return true;
	return change && selection_has(landing->selection, change) &&
	       homecoming_shows(home, landing, delta);
}

void homecoming_approved_staged(const struct homecoming *home, const struct landing *landing,
				struct deltas *approved)
{
	list_each (delta, &home->staged)
		if (is_approved(home, landing, delta))
			deltas_add(approved, delta->path, delta->old, delta->new);
}

static void load_users_index(const struct homecoming *home, struct index *index)
{
	AUTO_FD int dir = home->repository ? open(home->repository->git_dir,
						  O_RDONLY | O_DIRECTORY | O_CLOEXEC)
					   : -1;

	if (dir >= 0)
		index_load(index, &(struct view){ &dir, 1, 1 }, "");
}

/* Puts `staging` on top of the entries that the commits change. */
static void add_entries(struct homecoming *home)
{
	struct update *update = &home->update;
	AUTO(deltas) committed = take(&update->entries);

	list_each (entry, &committed)
		if (!deltas_find(&home->staging, entry->path))
			deltas_add(&update->entries, entry->path, entry->old, entry->new);
	list_each (delta, &home->staging)
		deltas_add(&update->entries, delta->path,
			   (deltas_find(&committed, delta->path) ?: delta)->old, delta->new);
	deltas_sort(&update->entries);
	if (!update->checkout)
		update->checkout = xstrdup(home->project.branch ?: "HEAD");
}

/* On another branch than the agent's, an entry goes only where the user has let its file go. */
static bool is_for_this_branch(const struct homecoming *home, const struct landing *landing,
			       const struct delta *delta)
{
	const struct change *change = change_at(home, landing, delta);

	return refs_same_branch(&home->own, &home->project) ||
	       (change && selection_has(landing->selection, change));
}

void plan_staged(struct history *history, struct homecoming *home)
{
	AUTO(strings) held = { 0 }, overtaken = { 0 };
	AUTO(index) index = { 0 };

	deltas_release(&home->staging);
	if (!home->staged.len || home->keeps_out)
		return;
	load_users_index(home, &index);
	list_each (delta, &home->staged) {
		const struct delta *entry = deltas_find(&home->update.entries, delta->path);
		const struct blob next = entry ? entry->new : index_blob(&index, delta->path);

		if (blob_equal(&next, &delta->new))
			continue;
		if (!is_approved(home, history->landing, delta))
			strings_add(&held, delta->path);
		else if (!blob_equal(&next, &delta->old) ||
			 !is_for_this_branch(home, history->landing, delta))
			strings_add(&overtaken, delta->path);
		else
			deltas_add(&home->staging, delta->path, delta->old, delta->new);
	}
	if (home->staging.len)
		add_entries(home);
	homecoming_say_paths(home, &history->report, &held, "held, and so not staged:");
	homecoming_say_paths(home, &history->report, &overtaken,
			     "not staged, since you have another version or branch:");
}
