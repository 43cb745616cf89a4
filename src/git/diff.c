#include "session/git/diff.h"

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

static int run_diff(const struct git *git, const char *command, const char *first,
		    const char *second, struct deltas *deltas, struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r = git_run(git, GIT_IO(.output = &output), err, command, "-r", "-z", "--raw",
			"--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index",
			first, second, "--");
	struct fields fields = fields_of(&output);

	if (r < 0)
		return r;
	deltas_take(deltas, &fields);
	return 0;
}

int diff_trees(const struct git *git, enum hash_kind hash, const struct oid *old,
	       const struct oid *new, struct deltas *deltas, struct error *err)
{
	const struct oid empty = empty_tree(hash);

	if (oid_equal(old, new))
		return 0;
	return run_diff(git, "diff-tree", (oid_is_null(old) ? &empty : old)->hex,
			(oid_is_null(new) ? &empty : new)->hex, deltas, err);
}

int diff_index(const struct git *git, const char *old, struct deltas *deltas, struct error *err)
{
	return run_diff(git, "diff-index", "--cached", old, deltas, err);
}

void index_info_add(struct buffer *out, enum hash_kind hash, const char *path,
		    const struct blob *blob)
{
	buffer_format(out, "%o %s\t", blob->mode, oid_or_zeroes(&blob->id, hash));
	buffer_add(out, path, strlen(path) + 1);
}
