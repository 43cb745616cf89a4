/*
 * Two extensions of the index, which gitformat-index(5) describes. FSMN has the last token of the
 * fsmonitor hook, and the entries that git does not trust. UNTR is the untracked cache, a tree of
 * the directories that git has read.
 */
#pragma once

#include "session/git/index.h"

struct index_caches {
	const char *token;   /* NULL without FSMN */
	bool *distrusted;    /* for each entry */
	struct strings dirs; /* those of UNTR, sorted; the root is "" */
};

/* Borrows from the index. -EBADMSG if an extension is damaged. */
int index_caches_read(struct index_caches *caches, const struct index *index);
void index_caches_release(struct index_caches *caches);

/* In index.c, which reads the same forms. */
uint64_t index_take_varint(struct cursor *cursor);
const char *index_take_string(struct cursor *cursor, size_t *len);
ALLOCATOR bool *index_take_bitmap(struct cursor *cursor, size_t count);

/* Goes through what the index has directly in one directory. Not for index_map(). */
struct index_child {
	const struct index_entry *entry; /* of a subdirectory, the first entry below it */
	struct buffer path;
	bool is_dir;
};

/* Start with all zeroes. `dir` is "" for the root. */
bool index_next_child(const struct index *index, const char *dir, struct index_child *child);
void index_child_release(struct index_child *child);
