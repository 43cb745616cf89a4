/* Strings and paths as strings. A path inside a tree is relative, and "" is its root. */
#pragma once

#include "session/util/buffer.h"

#include <string.h>

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows `prefix` in `text`, or NULL. */
const char *skip_prefix(const char *text, const char *prefix);
bool has_suffix(const char *text, const char *suffix);
bool is_one_of(const char *word, const char *const *words, size_t count);
/* The number after `label` in the text of a file such as /proc/meminfo, or 0. */
uint64_t number_after(const char *text, const char *label);

/* "s", unless count is 1. */
const char *plural(size_t count);
/* The candidate that `word` is most likely a slip for, or NULL. */
const char *nearest_word(const char *word, const char *const *candidates, size_t count);

ALLOCATOR char *path_join(const char *dir, const char *name);
/* The last component. */
const char *path_name(const char *path);
/* All before the last component: "" for "a", "/" for "/a". */
ALLOCATOR char *path_parent(const char *path);
bool same_parent(const char *a, const char *b);
/* `path` relative to `dir` ("" for dir itself), or NULL if it lies outside. */
const char *path_within(const char *path, const char *dir);
/* An absolute path without ".", ".." or repeated slashes. Reads no filesystem. */
ALLOCATOR char *path_normalize(const char *cwd, const char *path);
/* Orders paths so that a directory is followed at once by all that it holds. */
int path_compare(const char *a, const char *b);
/* Appends a component, and returns the length to resize to afterwards. */
size_t path_push(struct buffer *path, const char *name);
/* Appends a pattern, for glob(3) or gitignore(5), that matches only this path. */
void buffer_add_glob_literal(struct buffer *glob, const char *path);
