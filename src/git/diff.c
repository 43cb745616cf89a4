#include "session/git/diff.h"

#include "session/git/odb.h"
#include "session/util/text.h"

bool blob_equal(const struct blob *a, const struct blob *b)
{
	return a->mode == b->mode && oid_equal(&a->id, &b->id);
}

void deltas_add(struct deltas *deltas, const char *path, struct blob old, struct blob new)
{
	*list_push(deltas) = (struct delta){ .path = xstrdup(path), .old = old, .new = new };
}

static int compare_deltas(const void *a, const void *b)
{
	return strcmp(((const struct delta *)a)->path, ((const struct delta *)b)->path);
}

void deltas_sort(struct deltas *deltas)
{
	list_sort(deltas, compare_deltas);
}

const struct delta *deltas_find(const struct deltas *deltas, const char *path)
{
	const struct delta key = { .path = (char *)path };

	return list_search(deltas, &key, compare_deltas);
}

void deltas_release(struct deltas *deltas)
{
	list_each (delta, deltas)
		free(delta->path);
	free(deltas->at);
	*deltas = (struct deltas){ 0 };
}

/* A colon for each parent, then the modes of the parents and the result, then their ids. */
static void parse_row(char *row, struct blob *old, struct blob *new)
{
	size_t parents = strspn(row, ":");
	char *rest = row + parents;

	for (size_t i = 0; rest && i < 2 * (parents + 1); i++) {
		const char *word = strsep(&rest, " ");
		struct blob *blob = i % (parents + 1) ? new : old;

		if (i <= parents)
			blob->mode = strtoul(word, NULL, 8);
		else
			oid_parse(word, &blob->id);
	}
}

void deltas_take(struct deltas *deltas, struct fields *fields)
{
	for (char *row, *path; *fields->next == ':' && (row = fields_take(fields, '\0')) &&
			       (path = fields_take(fields, '\0'));) {
		struct blob old = { 0 }, new = { 0 };
		bool unmerged = has_suffix(row, " U");

		parse_row(row, &old, &new);
		deltas_add(deltas, path, old, new);
		deltas->at[deltas->len - 1].unmerged = unmerged;
	}
	deltas_sort(deltas);
}

static struct blob file_in(const struct blob *entry)
{
	return S_ISDIR(entry->mode) ? (struct blob){ 0 } : *entry;
}

static struct oid directory_in(const struct blob *entry)
{
	return S_ISDIR(entry->mode) ? entry->id : (struct oid){ 0 };
}

/* The state of one diff_trees(). */
struct walk {
	struct odb *odb;
	struct buffer *path;
	struct deltas *deltas;
};

/* Compares what two trees have at the walk's path: a file, a directory, or nothing. */
static int diff_entries(const struct walk *walk, const struct blob *old, const struct blob *new,
			int depth, struct error *err)
{
	const struct blob old_file = file_in(old), new_file = file_in(new), none = { 0 };
	const struct oid old_dir = directory_in(old), new_dir = directory_in(new);
	AUTO(deltas) before = { 0 }, after = { 0 };
	int r;

	if (!blob_equal(&old_file, &new_file))
		deltas_add(walk->deltas, walk->path->data, old_file, new_file);
	if (oid_equal(&old_dir, &new_dir))
		return 0;
	r = odb_check_depth(depth, err);
	if (r < 0)
		return r;
	r = odb_read_tree(walk->odb, &old_dir, &before, err);
	if (r < 0)
		return r;
	r = odb_read_tree(walk->odb, &new_dir, &after, err);
	for (size_t i = 0, j = 0; r >= 0 && (i < before.len || j < after.len);) {
		int order = i == before.len  ? 1
			    : j == after.len ? -1
					     : compare_deltas(&before.at[i], &after.at[j]);
		size_t len =
			path_push(walk->path, order > 0 ? after.at[j].path : before.at[i].path);

		r = diff_entries(walk, order <= 0 ? &before.at[i++].new : &none,
				 order >= 0 ? &after.at[j++].new : &none, depth + 1, err);
		buffer_resize(walk->path, len);
	}
	return r;
}

int diff_trees(struct odb *odb, const struct oid *old, const struct oid *new, struct deltas *deltas,
	       struct error *err)
{
	struct blob from = { S_IFDIR }, to = { S_IFDIR };
	AUTO(buffer) path = { 0 };
	int r;

	if (oid_equal(old, new))
		return 0;
	r = tree_of(odb, old, &from.id, err);
	if (r < 0)
		return r;
	r = tree_of(odb, new, &to.id, err);
	if (r < 0)
		return r;
	r = diff_entries(&(struct walk){ odb, &path, deltas }, &from, &to, 0, err);
	deltas_sort(deltas);
	return r;
}

int diff_index(const struct git *git, const char *old, struct deltas *deltas, struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r = git_run(git, GIT_IO(.output = &output), err, "diff-index", "-r", "-z", "--raw",
			"--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index",
			"--cached", old, "--");
	struct fields fields = fields_of(&output);

	if (r < 0)
		return r;
	deltas_take(deltas, &fields);
	return 0;
}

void index_info_add(struct buffer *out, enum hash_kind hash, const char *path,
		    const struct blob *blob)
{
	buffer_format(out, "%o %s\t", blob->mode, oid_or_zeroes(&blob->id, hash));
	buffer_add(out, path, strlen(path) + 1);
}

void index_info_add_conflict(struct buffer *out, enum hash_kind hash, const char *path,
			     const struct blob sides[3])
{
	index_info_add(out, hash, path, &(struct blob){ 0 });
	for (int i = 0; i < 3; i++)
		if (sides[i].mode)
			buffer_format(out, "%o %s %d\t%s%c", sides[i].mode, sides[i].id.hex, i + 1,
				      path, '\0');
}
