/* The lines that differ between two texts. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"
#include "session/util/list.h"

/* A longer stretch that cannot be taken apart cheaply counts as replaced from end to end. */
#define DIFF_MAX_LINES 300000

/* A borrowed text of less than 4 GB. A line includes its newline, which the last may lack. */
struct lines {
	const char *text;
	uint32_t *starts; /* one more than there are lines */
	size_t count;
};

/* Lines count from 0, and `end` is not included. */
struct range {
	size_t start, end;
};

/* Lines that give way to others. At least one unchanged line lies between two of these. */
struct replacement {
	struct range old, new;
};

struct line_diff {
	struct lines old, new;
	LIST(struct replacement) replacements;
};

/* Borrows both texts. For use by several threads at once. */
int line_diff_make(struct line_diff *diff, const struct buffer *old, const struct buffer *new,
		   struct error *err);
void line_diff_release(struct line_diff *diff);

/* Appends a range of lines. */
void lines_copy(const struct lines *lines, struct range range, struct buffer *out);
/* As git decides it: by a NUL near the start. */
bool text_is_binary(const struct buffer *content);
size_t count_lines(const char *text, size_t len);

static inline const char *line_text(const struct lines *lines, size_t index)
{
	return lines->text + lines->starts[index];
}

static inline size_t line_length(const struct lines *lines, size_t index)
{
	return lines->starts[index + 1] - lines->starts[index];
}

static inline size_t lines_size(const struct lines *lines, struct range range)
{
	return lines->starts[range.end] - lines->starts[range.start];
}

static inline size_t range_length(struct range range)
{
	return range.end - range.start;
}
