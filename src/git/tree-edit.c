/* Changing some paths of a tree. Only the directories above those paths are read and written. */
#include "session/git/trees.h"
#include "session/git/update.h"
#include "session/util/text.h"

/* A run of sorted deltas that lie below one directory, whose path and slash take `prefix` bytes. */
struct below {
	struct delta *next, *end;
	size_t prefix;
	int depth;
};

static struct below below_top(const struct deltas *deltas)
{
	return (struct below){ deltas->at, deltas->len ? deltas->at + deltas->len : deltas->at };
}

/* Takes the next name in the directory. `inner` gets the deltas below it, or none for a file. */
static char *take_name(struct below *dir, struct below *inner)
{
	struct delta *first = dir->next++;
	const char *name = first->path + dir->prefix;
	size_t len = strcspn(name, "/"), prefix = dir->prefix + len + 1;

	while (name[len] && dir->next < dir->end && !strncmp(dir->next->path, first->path, prefix))
		dir->next++;
	*inner = (struct below){ first, name[len] ? dir->next : first, prefix, dir->depth + 1 };
	return xstrndup(name, len);
}

static int read_dir(struct odb *odb, const struct oid *tree, const struct below *dir,
		    struct deltas *entries, struct error *err)
{
	int r = odb_check_depth(dir->depth, err);

	if (r < 0)
		return r;
	return odb_read_tree(odb, tree, entries, err);
}

static int find_below(struct odb *odb, const struct oid *tree, struct below dir,
		      struct deltas *found, struct error *err)
{
	AUTO(deltas) entries = { 0 };
	int r = read_dir(odb, tree, &dir, &entries, err);

	while (r >= 0 && dir.next < dir.end) {
		struct below inner;
		AUTO_FREE char *name = take_name(&dir, &inner);
		const struct delta *entry = deltas_find(&entries, name);

		if (entry && inner.next == inner.end && !S_ISDIR(entry->new.mode))
			deltas_add(found, inner.next->path, entry->old, entry->new);
		else if (entry && inner.next < inner.end && S_ISDIR(entry->new.mode))
			r = find_below(odb, &entry->new.id, inner, found, err);
	}
	return r;
}

int tree_find(const struct merger *merger, const struct oid *tree, const struct strings *paths,
	      struct deltas *found, struct error *err)
{
	const struct blob none = { 0 };
	AUTO(deltas) wanted = { 0 };

	list_each (path, paths)
		deltas_add(&wanted, *path, none, none);
	return wanted.len ? find_below(merger->odb, tree, below_top(&wanted), found, err) : 0;
}

/*
 * The edits are all removals, or all entries of one index. As in an index, a new file replaces
 * whatever is in its way, a removal is only of a file, and no directory is left empty.
 */
static int edit_below(const struct merger *merger, struct oid *tree, struct below dir,
		      struct error *err)
{
	const struct oid empty = empty_tree(merger->hash);
	AUTO(deltas) entries = { 0 }, added = { 0 };
	const struct blob none = { 0 };
	int r = read_dir(merger->odb, tree, &dir, &entries, err);

	if (r < 0)
		return r;
	while (dir.next < dir.end) {
		struct below inner;
		AUTO_FREE char *name = take_name(&dir, &inner);
		struct delta *entry = (struct delta *)deltas_find(&entries, name);
		bool was_dir = entry && S_ISDIR(entry->new.mode), is_dir = inner.next < inner.end;
		struct blob blob = inner.next->new;

		if (!blob.mode && was_dir != is_dir)
			continue;
		if (is_dir) {
			blob = was_dir ? entry->new : (struct blob){ S_IFDIR };
			r = edit_below(merger, &blob.id, inner, err);
			if (r < 0)
				return r;
			if (oid_equal(&blob.id, &empty))
				blob = none;
		}
		if (entry)
			entry->new = blob;
		else
			deltas_add(&added, name, none, blob);
	}
	list_each (entry, &added)
		deltas_add(&entries, entry->path, none, entry->new);
	return odb_write_tree(merger->odb, &entries, tree, err);
}

/* Leaves only `edits` in the merger's index. Git checks each path and mode as it takes them. */
static int fill_index(const struct merger *merger, const struct deltas *edits, struct error *err)
{
	AUTO_FREE char *path = path_join(merger->scratch, "index");
	AUTO(buffer) input = { 0 };
	bool adds = false;

	if (unlink(path) < 0 && errno != ENOENT)
		return fail(err, errno, "cannot remove an index from the store");
	list_each (edit, edits) {
		index_info_add(&input, merger->hash, edit->path, &edit->new);
		adds |= edit->new.mode != 0;
	}
	if (!adds)
		return 0;
	return git_run(&merger->git, GIT_IO(.input = &input), err, "update-index", "-z",
		       "--index-info");
}

int tree_fill_index(const struct merger *merger, const struct oid *tree,
		    const struct strings *paths, struct error *err)
{
	AUTO(strings) wanted = { 0 };
	AUTO(deltas) found = { 0 };
	int r;

	strings_extend(&wanted, paths);
	strings_add(&wanted, ".gitattributes");
	list_each (path, paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			strings_adopt(&wanted,
				      format("%.*s/.gitattributes", (int)(slash - *path), *path));
	strings_sort(&wanted);
	r = tree_find(merger, tree, &wanted, &found, err);
	if (r < 0)
		return r;
	return fill_index(merger, &found, err);
}

int tree_add_index(const struct merger *merger, struct oid *tree, struct error *err)
{
	AUTO(deltas) entries = { 0 };
	AUTO(index) index = { 0 };
	int r = index_load_host(&index, merger->scratch);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read an index in the store");
	list_each (entry, &index)
		deltas_add(&entries, entry->path, (struct blob){ 0 }, entry_blob(&index, entry));
	return entries.len ? edit_below(merger, tree, below_top(&entries), err) : 0;
}

int tree_edit(const struct merger *merger, const struct oid *tree, const struct deltas *edits,
	      struct oid *result, struct error *err)
{
	AUTO(deltas) removals = { 0 };
	int r;

	*result = *tree;
	list_each (edit, edits)
		if (!edit->new.mode)
			deltas_add(&removals, edit->path, edit->old, edit->new);
	deltas_sort(&removals);
	r = removals.len ? edit_below(merger, result, below_top(&removals), err) : 0;
	if (r < 0 || removals.len == edits->len)
		return r;
	r = fill_index(merger, edits, err);
	if (r < 0)
		return r;
	return tree_add_index(merger, result, err);
}
