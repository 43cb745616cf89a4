/* Saving the edits that the agent had not committed on a branch that the user is not on. */
#include "history/edits.h"
#include "session/diff/patch.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* The trees of the agent's HEAD, of its index, and of its files. */
struct stash_trees {
	struct oid committed, staged, edited;
};

static int write_trees(const struct repo_import *import, const struct deltas *staged,
		       struct tree_edits *edits, struct stash_trees *trees, struct error *err)
{
	const struct merger *merger = &import->merger;
	int r = tree_of(merger->odb, &import->own.head, &trees->committed, err);

	if (r < 0)
		return r;
	r = tree_edit(merger, &trees->committed, staged, &trees->staged, err);
	if (r < 0)
		return r;
	return tree_edits_write(edits, import, &trees->committed, &trees->edited, err);
}

/* A stash is a merge of HEAD and of a commit that stands for the index. */
static int write_stash(const struct repo_import *import, const struct stash_trees *trees,
		       struct oid *stash, struct error *err)
{
	const struct merger *merger = &import->merger;
	struct oid head = import->own.head, index;
	int r;

	if (oid_is_null(&head)) {
		r = tree_commit(merger, &trees->committed, NULL, NULL, "empty", &head, err);
		if (r < 0)
			return r;
	}
	r = tree_commit(merger, &trees->staged, &head, NULL, "index", &index, err);
	if (r < 0)
		return r;
	return tree_commit(merger, &trees->edited, &head, &index, "uncommitted edits", stash, err);
}

int repo_import_stash(const struct repo_import *import, const struct history_import *importer,
		      struct oid *stash, struct error *err)
{
	AUTO(tree_edits) edits = { 0 };
	AUTO(deltas) approved = { 0 };
	struct stash_trees trees;
	struct oid stashed;
	int r;

	*stash = (struct oid){ 0 };
	r = tree_edits_add_session(&edits, import, importer, err);
	if (r < 0)
		return r;
	repo_import_approved_staged(import, importer, &approved);
	if (!edits.files.len && !edits.entries.len && !approved.len)
		return 0;
	r = write_trees(import, &approved, &edits, &trees, err);
	if (r < 0)
		return wrap(err, "cannot save the session's uncommitted edits");
	if (oid_equal(&trees.committed, &trees.edited) &&
	    oid_equal(&trees.committed, &trees.staged))
		return 0;
	/* The commit of a resolution may have them all. */
	r = tree_of(import->merger.odb, &import->edits_commit, &stashed, err);
	if (r < 0 || (!oid_is_null(&import->edits_commit) && oid_equal(&stashed, &trees.edited)))
		return r;
	/* A repeated commit of the same edits makes no second stash. */
	r = tree_of(import->merger.odb, &import->last_stash, &stashed, err);
	if (r < 0)
		return r;
	if (!oid_is_null(&import->last_stash) && !approved.len &&
	    oid_equal(&stashed, &trees.edited) &&
	    oid_equal(&import->last_stash_parent, &import->own.head)) {
		*stash = import->last_stash;
		return 0;
	}
	return write_stash(import, &trees, stash, err);
}

/* Each entry of the note is the commit's id, a space, and the id of the agent's HEAD below it. */
void remember_saved_edits(struct history_import *importer, const struct oid *commit,
			  const struct oid *parent)
{
	struct oid known;

	if (!recall_saved_edits(importer, commit, &known))
		strings_adopt(&importer->saved_edits, format("%s %s", commit->hex, parent->hex));
}

bool recall_saved_edits(const struct history_import *importer, const struct oid *commit,
			struct oid *parent)
{
	list_each (entry, &importer->saved_edits) {
		const char *rest = skip_prefix(*entry, commit->hex);

		if (rest && *rest == ' ') {
			oid_parse(rest + 1, parent);
			return true;
		}
	}
	return false;
}

const char *repo_import_kept_ref(const struct repo_import *import, const struct oid *commit)
{
	list_each (ref, &import->project)
		if (skip_prefix(ref->name, KEPT_REFS) && oid_equal(&ref->id, commit))
			return ref->name;
	return NULL;
}

/* An undo removes the stash's ref, and the stash then no longer counts. */
int repo_import_read_stash(struct repo_import *import, const struct history_import *importer,
			   struct error *err)
{
	list_each_reverse (entry, &importer->saved_edits) {
		struct oid stash;

		if (!oid_parse(*entry, &stash) || !repo_import_kept_ref(import, &stash))
			continue;
		import->last_stash = stash;
		recall_saved_edits(importer, &stash, &import->last_stash_parent);
		return diff_trees(import->merger.odb, &import->last_stash_parent, &stash,
				  &import->stashed, err);
	}
	return 0;
}

static bool is_in_last_stash(const struct repo_import *import, const struct change *change)
{
	const char *path = path_within(change->path, import->repo->work_tree);
	const struct delta *delta = path ? deltas_find(&import->stashed, path) : NULL;

	return delta && !deltas_find(&import->net, path) &&
	       version_is_blob(&change->new, import->merger.hash, &delta->new.id) &&
	       (!delta->new.mode || delta->new.mode == git_mode(change->new.mode));
}

bool repo_import_has_stashed(const struct repo_import *import, const struct change *change)
{
	return is_in_last_stash(import, change) &&
	       (!change->renamed || is_in_last_stash(import, change->renamed));
}
