/*
 * The modes that a command has put its terminal in, such as mouse reports and bracketed paste. A
 * program sets them once, so we set them on a terminal that comes, and reset them on one that goes.
 */
#pragma once

#include "sandbox/tty/escape.h"

/* Kitty's keyboard protocol has a stack of flags for each of the two screens. */
struct key_flags {
	unsigned at[8];
	unsigned depth; /* the index of the current flags */
};

/* All zeroes is a terminal as a shell leaves it. */
struct modes {
	uint32_t changed; /* a bit for each private mode that is not as at first */
	bool alternate;	  /* the screen of full-screen programs */
	bool keypad;
	bool styled; /* colours, letters or margins may not be the plain ones */
	unsigned cursor_style, modify_other_keys;
	struct key_flags key_flags[2];
};

/* Whether we could undo each private mode that the token sets or resets. */
bool modes_are_known(const struct token *token);
void modes_follow(struct modes *modes, const struct token *token);
/* Appends what brings a terminal into these modes, and so to the alternate screen if need be. */
void modes_add_set(const struct modes *modes, struct buffer *out);
/* Appends what has text drawn as in a new terminal. */
void modes_add_plain(struct buffer *out);
/* Appends what undoes them. NULL is for a terminal that may be in any modes. */
void modes_add_reset(const struct modes *modes, struct buffer *out);
