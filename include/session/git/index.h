/* Git's index file, in versions 2 to 4, split and sparse too. Its bytes may be hostile. */
#pragma once

#include "session/fs/view.h"
#include "session/git/object.h"
#include "session/util/cursor.h"

#define INDEX_MAX_SIZE (512 << 20)
#define INDEX_OFFSETS "session-offsets"

/* The numbers at the start of an entry, in their order. */
enum index_field {
	INDEX_CTIME,
	INDEX_CTIME_NANOSECONDS,
	INDEX_MTIME,
	INDEX_MTIME_NANOSECONDS,
	INDEX_DEVICE,
	INDEX_INODE,
	INDEX_MODE,
	INDEX_UID,
	INDEX_GID,
	INDEX_SIZE,
	INDEX_FIELDS,
};

#define INDEX_STATUS_SIZE (INDEX_FIELDS * sizeof(uint32_t))
#define INDEX_NAME_MASK 0x0fff
#define INDEX_STAGE_MASK 0x3000
#define INDEX_EXTENDED 0x4000
#define INDEX_SKIP_WORKTREE 0x4000 /* among the extended flags */

struct index_entry {
	unsigned char *head; /* the numbers and the object's id, as in the file */
	const char *path;
	uint16_t flags, extended_flags;
};

struct mapping {
	unsigned char *at;
	size_t size;
};

struct index {
	LIST_OF(struct index_entry); /* by path, then stage */
	enum hash_kind hash;
	int64_t size, mtime;	  /* of the file */
	struct buffer extensions; /* those that still hold when an entry's status is changed */
	struct buffer link;	  /* the extension of a split index that is not joined yet */
	struct cursor fsmonitor, untracked; /* extensions that index_write() leaves out */
	struct mapping file, offsets;	    /* see index_map() */
	struct strings memory;		    /* what the entries point into */
};

/* Takes the bytes over. -EBADMSG if they are no index of either hash. The sum is not checked. */
int index_parse(struct index *index, struct buffer *bytes);
/* Completes a split index with its shared part, which is left empty. */
int index_join(struct index *index, struct index *shared);
/* The whole index of a git directory in a view. Leaves an empty one on failure. */
int index_load(struct index *index, const struct view *view, const char *git_dir);
/* The same for a git directory on the host. */
int index_load_host(struct index *index, const char *git_dir);
/* Neither split nor compressed. `offsets` gets what a file INDEX_OFFSETS beside it should hold. */
void index_write(const struct index *index, struct buffer *out, struct buffer *offsets);
/*
 * Replaces the entries at the sorted `paths` with those that `other` has there, and takes over the
 * memory of `other`.
 */
void index_replace(struct index *index, const struct strings *paths, struct index *other);
/*
 * Like index_load(), in a time that does not grow with the index, if that has its offsets beside
 * it. For views that no agent can write to. The result serves only for searching, in one thread.
 */
int index_map(struct index *index, const struct view *view, const char *git_dir);
void index_release(struct index *index);

/* The first entry with this path, or NULL. */
const struct index_entry *index_find(const struct index *index, const char *path);
bool index_has_below(const struct index *index, const char *dir);
/* The entry that stands for a whole directory above `path` in a sparse index, or NULL. */
const struct index_entry *index_sparse_directory(const struct index *index, const char *path);

uint32_t index_get(const struct index_entry *entry, enum index_field field);
void index_set(struct index_entry *entry, enum index_field field, uint32_t value);
struct oid index_oid(const struct index *index, const struct index_entry *entry);
/* Whether the entry has this file's size and times, to the nanosecond. */
bool index_describes(const struct index_entry *entry, int64_t size, int64_t mtime, int64_t ctime);
