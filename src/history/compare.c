/* Holding the agent's commits against the files: the user's before them, and the agent's after. */
#include "history/import.h"
#include "session/diff/patch.h"
#include "session/git/queries.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>

static int note_if_absorbed_edits(struct homecoming *home, const struct landing *landing,
				  const struct delta *delta, const char *path)
{
	struct blob users = { 0 };
	struct version file;
	int r;

	/* The user's files are a change to the base's HEAD, and to no other branch. */
	if (!oid_is_null(&home->from) && !oid_equal(&home->from, &home->base.head))
		return 0;
	r = view_find(home->merger.files, path, &file)
		    ?: git_base_blob(landing->queries, path, home->merger.hash, &users.id);
	if (!oid_is_null(&users.id))
		users.mode = git_mode(file.mode);
	/* A file can be absent because it is hidden, or outside a sparse checkout. */
	if (r >= 0 && !oid_equal(&users.id, &delta->old.id) && (users.mode || !delta->new.mode))
		deltas_add(&home->merger.absorbed_edits, delta->path, delta->old, users);
	return r;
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

/* The agent's index could say, but is not believed. */
bool homecoming_shows(const struct homecoming *home, const struct landing *landing,
		      const struct delta *delta)
{
	AUTO_FREE char *path = path_join(home->repo->work_tree, delta->path);
	enum hash_kind hash = home->merger.hash;
	struct version file;
	struct oid id;

	if (view_find(&landing->changeset->trees.at[0].own, path, &file) < 0 ||
	    file.size > HASH_MAX_SIZE || hash_blob(hash, &file, &id) < 0)
		return false;
	return oid_equal(&id, &delta->new.id) ||
	       (file.mode && is_lfs_pointer_to(&file, hash, &delta->new.id));
}

int homecoming_compare(struct homecoming *home, const struct landing *landing, struct error *err)
{
	int r = diff_trees(&home->merger.git, home->merger.hash, &home->base.head, &home->own.head,
			   &home->net, err);

	if (r < 0 || (!home->line.len && home->repository))
		return r;
	list_each (delta, &home->net) {
		AUTO_FREE char *path = path_join(home->repo->work_tree, delta->path);

		if (delta->old.mode == MODE_GITLINK || delta->new.mode == MODE_GITLINK)
			continue;
		r = note_if_absorbed_edits(home, landing, delta, path);
		if (r < 0)
			return fail(err, -r, "cannot read '%s'", quote(path));
		if (!homecoming_shows(home, landing, delta))
			strings_add(&home->unseen, delta->path);
	}
	return 0;
}
