/* Names and content are bytes that someone else chose. These make them safe to show. */
#pragma once

#include "session/util/buffer.h"

/*
 * The length of the character at `text` if a terminal shows it as itself, else 0: for controls,
 * invalid UTF-8, and marks that reorder or hide text.
 */
size_t printable_length(const char *text, size_t len);

/* Adds `name` as it is if it is plain, else in double quotes with C escapes, as git does. */
void buffer_add_quoted(struct buffer *out, const char *name);

/* The same for a message. The result lasts for this thread's next seven calls. */
const char *quote(const char *name);

/* Adds text with C escapes for all that is not printable, but for newlines and tabs. */
void buffer_add_visible(struct buffer *out, const char *text, size_t len);

/* Adds a word as a POSIX shell would read it back, for commands in hints. */
void buffer_add_shell_word(struct buffer *out, const char *word);
/* The same for code that is run, not shown: sh and fish know no $'...'. */
void buffer_add_single_quoted(struct buffer *out, const char *word);
