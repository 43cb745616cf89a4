/* The three-way merge of one file's lines. */
#pragma once

#include "session/git/attributes.h"
#include "session/merge/plan.h"

/* Of each of the three files. With these, a merge needs less than 100 MB. */
#define TEXT_MAX_SIZE (8 << 20)
#define TEXT_MAX_LINES 100000

enum text_outcome {
	TEXT_CLEAN,
	TEXT_CONFLICT,
	TEXT_BINARY, /* or not a regular file */
	TEXT_TOO_LARGE,
};

struct text_merge {
	struct merge_rule rule; /* set by the caller: for text or a union, and the markers' style */
	enum text_outcome outcome;
	/* The result, if it is clean or a resolution other than STRATEGY_STOP settled it. */
	struct buffer content;
	/* The first conflict, in the project's file. Lines count from 1, and both are included. */
	size_t first_line, last_line;
};

/*
 * An absent `base` is an empty file. Preferring a side settles only the lines that conflict, and
 * the outcome is still TEXT_CONFLICT. Threads may call this; they take turns.
 */
int text_merge(struct text_merge *merge, const struct version *base, const struct version *project,
	       const struct version *session, enum strategy strategy, struct error *err);
void text_merge_release(struct text_merge *merge);
/* Merges in memory, with the session's lines where they conflict. Returns 1 if a side is no text.
 */
int text_merge_for_session(const struct buffer *base, const struct buffer *project,
			   const struct buffer *session, struct buffer *result, struct error *err);

/*
 * 1 if `version` lacks some hunk of the change between two others; 0 also if that cannot be told.
 */
int text_lacks_change(const struct version *version, const struct version *from,
		      const struct version *to, struct error *err);
/* 1 if `version` lacks every hunk of the change, and 0 otherwise. Takes ownership of `from`. */
int text_drops_change(const struct version *version, struct buffer *from, const struct version *to,
		      struct error *err);

/* 1 if a line of the file is a marker that STRATEGY_MARKERS or git writes; else 0, or -errno. */
int text_has_markers(const struct version *version);
