/* What patch-write.c and patch-words.c need of each other. */
#pragma once

#include "session/diff/patch.h"

/* Adds a part of a line, escaped as the style asks. `color` is the one in force. */
void patch_write_content(struct patch_writer *writer, const char *color, const char *text,
			 size_t len);
/* Adds the lines of `extent`, with the words marked that the hunk's replacements change. */
int patch_write_words(struct patch_writer *writer, const struct line_diff *diff, struct range hunk,
		      struct replacement extent, struct error *err);
