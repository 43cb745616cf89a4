/*
 * The terminal, through ncurses, which is loaded on first use. All text passes through
 * screen_clean() on its way out, so a caller cannot forget that an agent wrote it.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

/* Combine a colour with any of the others. */
enum style {
	STYLE_PLAIN,
	STYLE_RED,
	STYLE_GREEN,
	STYLE_YELLOW,
	STYLE_CYAN,
	STYLE_COLORS = 7,
	STYLE_BOLD = 8,
	STYLE_DIM = 16,
	STYLE_REVERSE = 32,
};

/* A key is a character's code point, or one of these. */
enum {
	PRESSED_NOTHING = -1,
	PRESSED_ENTER = '\n',
	PRESSED_ESCAPE = 033,
	PRESSED_BACKSPACE = 0177,
	PRESSED_UP = 0x110000,
	PRESSED_DOWN,
	PRESSED_LEFT,
	PRESSED_RIGHT,
	PRESSED_PAGE_UP,
	PRESSED_PAGE_DOWN,
	PRESSED_HOME,
	PRESSED_END,
	PRESSED_DELETE,
	PRESSED_RESIZE,
};

#define CONTROL(letter) (037 & (letter))

int screen_open(struct error *err);
/* Gives the terminal back as it was. The next screen_show() takes it again. */
void screen_leave(void);

int screen_rows(void);
int screen_columns(void);

/* Starts an empty frame, which screen_show() puts on the terminal. */
void screen_begin(void);
/* Fills `width` columns with the text. Text that is too long ends in a mark. */
void screen_put(int row, int column, int width, const char *text, int style);
/* Shows the cursor in this frame. */
void screen_put_cursor(int row, int column);
void screen_show(void);
/* Makes the next screen_show() draw everything. */
void screen_forget(void);

/* Never waits. */
int screen_key(void);
/* Whether the last key came in a paste. That is text, and never a command or an answer. */
bool screen_is_pasting(void);
void screen_drop_keys(void);

/*
 * Adds text in which each character has a known width. Tabs become spaces. What a terminal would
 * obey, hide or reorder, and what the locale lacks, becomes C escapes.
 */
void screen_clean(struct buffer *out, const char *text, size_t len);
/* How many bytes of clean text fit in `*width` columns. Leaves the columns that they take. */
size_t screen_fit(const char *clean, int *width);
/* The columns that any text takes once it is clean. */
int screen_width(const char *text);
