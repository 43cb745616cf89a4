/* How many lines a change adds and removes. */
#pragma once

#include "session/diff/changes.h"

struct line_count {
	const struct change *change; /* not the deleted half of a rename; NULL counts as nothing */
	bool ignores_space;
	size_t added, removed;
	bool is_binary;
};

/*
 * Fills in each count from its first two members, in parallel. `as_text` overlooks NUL bytes. A
 * file that a running agent has removed since counts as nothing.
 */
int changes_count_lines(struct line_count *counts, size_t len, bool as_text, struct error *err);
/* Adds the lines of a patch that git has made to `count`. */
void patch_count_lines(const struct buffer *patch, struct line_count *count);
