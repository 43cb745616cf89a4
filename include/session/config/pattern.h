/*
 * Lists of patterns in the syntax of gitignore(5), matched against paths inside a tree. Any thread
 * may match. One pattern takes no more steps than its length times the path's.
 */
#pragma once

#include "session/util/list.h"

struct pattern {
	char *glob;    /* without "!", and without a slash at either end */
	bool negated;  /* began with "!" */
	bool dir_only; /* ended with a slash */
	bool anchored; /* had another slash, so it is for whole paths and not for names */
	int tag;       /* the caller's */
};

/* All zeroes is an empty list that minds case. */
struct patterns {
	LIST_OF(struct pattern);
	bool fold_case; /* of ASCII letters */
};

/* Adds one line. Returns NULL for a blank one or a comment. The result lasts until the next. */
struct pattern *patterns_add(struct patterns *patterns, const char *line);
/* Adds the lines of a file, which may have a byte order mark and CRLF. */
void patterns_parse(struct patterns *patterns, const char *text, size_t len);
void patterns_release(struct patterns *patterns);

/* The last pattern that matches the path itself, negated or not; or NULL. */
const struct pattern *patterns_find(const struct patterns *patterns, const char *path, bool is_dir);
/*
 * The pattern that takes in the path or, first, a directory above it; or NULL. As in git, no
 * negation brings back what is below a directory that is taken in.
 */
const struct pattern *patterns_cover(const struct patterns *patterns, const char *path,
				     bool is_dir);
/* Whether an anchored pattern that is not negated could match something below `dir`. */
bool patterns_lead_below(const struct patterns *patterns, const char *dir);
