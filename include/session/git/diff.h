/* Differences between git's trees, or between a tree and an index. */
#pragma once

#include "session/git/command.h"
#include "session/git/object.h"

struct odb;

/* All zeroes is no entry. */
struct blob {
	mode_t mode;
	struct oid id;
};

bool blob_equal(const struct blob *a, const struct blob *b);

struct delta {
	char *path;
	struct blob old, new; /* for a merge, `old` is the first parent's */
	bool unmerged;
};

static inline bool delta_is_gitlink(const struct delta *delta)
{
	return delta->old.mode == MODE_GITLINK || delta->new.mode == MODE_GITLINK;
}

/* Sorted by the bytes of their paths. */
struct deltas {
	LIST_OF(struct delta);
};

void deltas_add(struct deltas *deltas, const char *path, struct blob old, struct blob new);
void deltas_sort(struct deltas *deltas);
const struct delta *deltas_find(const struct deltas *deltas, const char *path);
void deltas_release(struct deltas *deltas);

/* Takes the rows of `--raw -z` output, up to the first field that is none. */
void deltas_take(struct deltas *deltas, struct fields *fields);

/* Each id names a commit or a tree. A null id is the empty tree. */
int diff_trees(struct odb *odb, const struct oid *old, const struct oid *new, struct deltas *deltas,
	       struct error *err);
/* From `old` to the index. */
int diff_index(const struct git *git, const char *old, struct deltas *deltas, struct error *err);
/* Appends the input that makes `git update-index -z --index-info` put `blob` at `path`. */
void index_info_add(struct buffer *out, enum hash_kind hash, const char *path,
		    const struct blob *blob);
/* The same for a path in conflict, with the base, ours and theirs. */
void index_info_add_conflict(struct buffer *out, enum hash_kind hash, const char *path,
			     const struct blob sides[3]);
