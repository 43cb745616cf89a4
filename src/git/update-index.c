/* Changing some entries of the user's index, in a copy that then takes its place. */
#include "session/git/update.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define STAGE_SHIFT 12
#define INTENT_TO_ADD 0x2000 /* among the extended flags */

struct blob entry_blob(const struct index *index, const struct index_entry *entry)
{
	if (!entry || entry->extended_flags & INTENT_TO_ADD)
		return (struct blob){ 0 };
	return (struct blob){ index_get(entry, INDEX_MODE), index_oid(index, entry) };
}

static bool holds(const struct index *index, const struct index_entry *entry,
		  const struct blob *blob)
{
	const struct blob found = entry_blob(index, entry);

	return !(entry && entry->flags & INDEX_STAGE_MASK) && blob_equal(&found, blob);
}

/*
 * A new entry forgets the old one's flags, and a file that is not meant to be there looks deleted.
 */
static bool stays_unseen(const struct update *update, const struct repository *repository,
			 const struct index_entry *entry, const char *path)
{
	AUTO_FREE char *file = path_join(repository->work_tree, path);
	struct stat st;

	if (entry)
		return entry->extended_flags & INDEX_SKIP_WORKTREE;
	return update->sparse && lstat(file, &st) < 0;
}

static void list_edits(const struct update *update, const struct repository *repository,
		       const struct index *index, struct buffer *edits, struct buffer *unseen)
{
	list_each (delta, &update->entries) {
		const struct index_entry *entry = index_find(index, delta->path);

		if (!holds(index, entry, &delta->old) &&
		    !index_sparse_directory(index, delta->path))
			continue;
		index_info_add(edits, update->hash, delta->path, &delta->new);
		if (delta->new.mode && stays_unseen(update, repository, entry, delta->path))
			buffer_add(unseen, delta->path, strlen(delta->path) + 1);
	}
}

/* Whether the index has these very stages, and no others. `entry` is the path's first. */
static bool holds_conflict(const struct index *index, const struct index_entry *entry,
			   const struct unmerged *unmerged)
{
	struct blob found[ARRAY_SIZE(unmerged->stages)] = { 0 };

	for (; entry && entry < index->at + index->len && streq(entry->path, unmerged->path);
	     entry++)
		found[(entry->flags & INDEX_STAGE_MASK) >> STAGE_SHIFT] = entry_blob(index, entry);
	for (size_t i = 1; i < ARRAY_SIZE(found); i++)
		if (!blob_equal(&found[i], &unmerged->stages[i]))
			return false;
	return true;
}

static void list_conflicts(const struct update *update, const struct index *index,
			   struct buffer *edits)
{
	list_each (unmerged, &update->unmerged) {
		const struct index_entry *entry = index_find(index, unmerged->path);
		const struct blob *stages = unmerged->stages;

		if (unmerged->removes && holds_conflict(index, entry, unmerged))
			index_info_add(edits, update->hash, unmerged->path, &stages[0]);
		if (unmerged->removes || !holds(index, entry, &stages[0]))
			continue;
		index_info_add_conflict(edits, update->hash, unmerged->path, stages + 1);
	}
}

/* With its time, by which git tells the entries that it must not trust. */
static int copy_index(int git_dir)
{
	struct version index;
	int r = version_find(git_dir, "index", &index);

	if (r < 0 || !index.mode)
		return r;
	r = version_copy(&index, git_dir, NEXT_INDEX);
	if (r < 0)
		return r;
	return tree_set_mtime(git_dir, NEXT_INDEX, index.mtime);
}

int update_prepare_index(const struct update *update, const struct repository *repository,
			 struct error *err)
{
	AUTO_FD int git_dir =
		or_errno(open(repository->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	AUTO_FREE char *next = path_join(repository->git_dir, NEXT_INDEX);
	const struct view live = { &git_dir, 1, 1 };
	/* When it writes an index, git reads the files whose times are too near the index's own. */
	AUTO(git) git = { .dir = repository->work_tree, .unfiltered = true };
	AUTO(buffer) edits = { 0 }, unseen = { 0 };
	AUTO(index) index = { 0 };
	int r = git_dir < 0 ? git_dir : index_load(&index, &live, "");

	if (r >= 0 || r == -ENOENT) {
		list_edits(update, repository, &index, &edits, &unseen);
		list_conflicts(update, &index, &edits);
		r = edits.len ? copy_index(git_dir) : 0;
	}
	if (r < 0)
		return fail(err, -r, "cannot copy the index in '%s'", quote(repository->git_dir));
	if (!edits.len)
		return 0;
	git_set(&git, "GIT_INDEX_FILE", next);
	/* Git would put an entry beside the sparse directory that holds it, not into it. */
	r = git_run(&git, GIT_IO(.input = &edits), err, "-c", "index.sparse=false", "update-index",
		    "-z", "--index-info");
	if (r < 0)
		return r;
	if (unseen.len) {
		r = git_run(&git, GIT_IO(.input = &unseen), err, "update-index", "--skip-worktree",
			    "-z", "--stdin");
		if (r < 0)
			return r;
	}
	return 1;
}
