/* What we look for in a terminal's input before the command gets it. */
#pragma once

#include "session/util/buffer.h"

/* All zeroes is a new filter. */
struct key_filter {
	char recent[8]; /* the last bytes that were passed on */
	bool pasting;
	bool withholding; /* inside the content of the clipboard */
};

struct keys_seen {
	bool detach, interrupt, suspend;
};

/*
 * Appends the input up to the detach key, which is a control character, or 0 for none. Holds no
 * byte back, so Esc is never late. The content of a clipboard report is left out, however the
 * terminal came to send one: output that is piped reaches the terminal without passing us.
 */
struct keys_seen keys_filter(struct key_filter *filter, const char *bytes, size_t len,
			     char detach_key, struct buffer *out);
