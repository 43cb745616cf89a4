/*
 * Comparing the agent's commits with the files. The base's files show which uncommitted edits of
 * the user's the commits have absorbed. The session's files show whether the commits hold anything
 * that the diff does not.
 */
#include "history/edits.h"
#include "session/diff/patch.h"
#include "session/git/queries.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>

static int note_if_absorbed_edits(struct repo_import *import, const struct history_import *importer,
				  const struct delta *delta, const char *path)
{
	struct blob users = { 0 };
	struct version file;
	int r;

	/* The user's uncommitted edits were made on the base's HEAD, and on no other branch. */
	if (!oid_is_null(&import->from) && !oid_equal(&import->from, &import->base.head))
		return 0;
	r = view_find(import->merger.files, path, &file);
	if (r < 0)
		return r;
	r = git_base_blob(importer->queries, path, import->merger.hash, &users.id);
	if (r < 0)
		return r;
	if (!oid_is_null(&users.id))
		users.mode = git_mode(file.mode);
	/* A file can be absent because it is hidden, or outside a sparse checkout. */
	if (!oid_equal(&users.id, &delta->old.id) && (users.mode || !delta->new.mode))
		deltas_add(&import->merger.absorbed_edits, delta->path, delta->old, users);
	return 0;
}

static bool is_lfs_pointer_to(const struct version *file, enum hash_kind hash,
			      const struct oid *blob)
{
	AUTO_FD int fd = tree_open_file(file->root, file->path);
	AUTO_FREE char *pointer = NULL;
	struct oid id;

	if (fd < 0 || hash_file(fd, &id) < 0)
		return false;
	pointer = format("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %" PRId64
			 "\n",
			 id.hex, file->size);
	id = hash_blob_bytes(hash, pointer, strlen(pointer));
	return oid_equal(&id, blob);
}

bool version_is_blob(const struct version *file, enum hash_kind hash, const struct oid *blob)
{
	struct oid id;

	if (file->size > HASH_MAX_SIZE || hash_blob(hash, file, &id) < 0)
		return false;
	return oid_equal(&id, blob) || (file->mode && is_lfs_pointer_to(file, hash, blob));
}

/* The file is hashed, because the agent's index cannot be trusted. */
bool repo_import_shows(const struct repo_import *import, const struct history_import *importer,
		       const struct delta *delta)
{
	AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);
	struct version file;

	return view_find(&changeset_project_tree(importer->changeset)->own, path, &file) == 0 &&
	       version_is_blob(&file, import->merger.hash, &delta->new.id);
}

/* Any commit counts, on whichever branch, and so does what the user had only staged. */
static void list_absorbed(struct repo_import *import, const struct history_import *importer)
{
	AUTO(strings) changed = { 0 };

	list_each (commit, &import->branch_commits)
		list_each (delta, &commit->deltas)
			if (!delta_is_gitlink(delta))
				strings_add(&changed, delta->path);
	strings_sort(&changed);
	list_each (inner, &changed) {
		AUTO_FREE char *path = path_join(import->repo->work_tree, *inner);

		if (deltas_find(&import->merger.absorbed_edits, *inner) ||
		    git_was_uncommitted(importer->queries, path))
			strings_add(&import->absorbed, *inner);
	}
}

/* Lists the paths at which a commit would be different without the user's edits. */
static int find_taken_in(struct users_edits *users, const struct revision *commit,
			 struct strings *paths, struct error *err)
{
	AUTO(settlement) settlement = { text_merge_for_session };
	AUTO(deltas) removed = { 0 };
	struct oid without;
	int r;

	users->settlement = &settlement;
	r = users_edits_remove(users, &commit->tree, &without, err);
	users->settlement = NULL;
	if (r < 0)
		return r;
	r = diff_trees(users->import->merger.odb, &commit->tree, &without, &removed, err);
	list_each (delta, &removed)
		strings_add(paths, delta->path);
	strings_extend(paths, &settlement.paths);
	/* The edits of a file that the commit moves show under its new name. */
	list_each (delta, &commit->deltas)
		if (!delta->new.mode && removed.len)
			strings_add(paths, delta->path);
	return r;
}

/* The agent may have committed only its own lines of a file. Where we cannot tell, all count. */
void describe_absorbed(const struct repo_import *import, const struct history_import *importer,
		       struct strings *lines)
{
	AUTO(users_edits) users = { .only = &import->absorbed };
	AUTO(strings) named = { 0 };
	AUTO(error) unknown = { 0 };
	bool has_moved =
		!oid_is_null(&import->onto) && !oid_equal(&import->onto, &import->base.head);
	bool can_tell =
		import->absorbed.len && !*import->repo->work_tree &&
		users_edits_read(&users, import, importer, &import->branch_commits, &unknown) == 0;

	if (can_tell && has_moved)
		can_tell = users_edits_spare(&users, &import->onto, &unknown) == 0;
	list_each (commit, &import->branch_commits) {
		AUTO(strings) suspects = { 0 }, taken = { 0 };

		list_each (delta, &commit->deltas)
			if (!commit->landed && strings_search(&import->absorbed, delta->path) &&
			    !strings_search(&named, delta->path))
				strings_add(&suspects, delta->path);
		if (!suspects.len)
			continue;
		can_tell = can_tell && find_taken_in(&users, commit, &taken, &unknown) == 0;
		strings_sort(&taken);
		list_each (path, &suspects)
			if (!can_tell || strings_search(&taken, *path))
				strings_add(&named, *path);
		strings_sort(&named);
	}
	repo_import_say_paths(import, lines, &named,
			      "the commits take in your uncommitted changes to");
}

int repo_import_compare(struct repo_import *import, const struct history_import *importer,
			struct error *err)
{
	int r = diff_trees(import->merger.odb, &import->base.head, &import->own.head, &import->net,
			   err);

	if (r < 0 || (!import->branch_commits.len && import->repository))
		return r;
	list_each (delta, &import->net) {
		AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);

		if (delta_is_gitlink(delta))
			continue;
		r = note_if_absorbed_edits(import, importer, delta, path);
		if (r < 0)
			return fail(err, -r, "cannot read '%s'", quote(path));
		if (!repo_import_shows(import, importer, delta))
			strings_add(&import->unseen, delta->path);
	}
	list_absorbed(import, importer);
	return 0;
}
