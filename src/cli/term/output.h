/*
 * Where data goes. Commands write to stdout with stdio and check nothing: output_finish() reports
 * what was lost. A reader that goes away ends the program quietly, by SIGPIPE.
 */
#pragma once

#include "session/util/error.h"

#include <stdio.h>

enum color {
	COLOR_RESET,
	COLOR_BOLD,
	COLOR_DIM,
	COLOR_RED,
	COLOR_GREEN,
	COLOR_YELLOW,
	COLOR_BLUE,
	COLOR_CYAN,
	COLOR_REVERSE,
};

/* main() calls this first. */
void output_begin(void);
/* main() calls this last. Flushes, waits for the pager, and returns the status to exit with. */
int output_finish(int status);

/* Whether stdout or stderr ends up on a terminal, directly or through the pager. */
bool output_is_terminal(FILE *stream);
/* The width of the terminal behind stdout: $COLUMNS, else its own, else 80. */
size_t output_columns(void);
size_t output_rows(void);

/* Prints text that someone else chose, with escapes for what a terminal would obey or hide. */
void print_visible(const char *text, FILE *out);

/* The escape code; "" unless `stream` ends up on a terminal that is not dumb, without NO_COLOR. */
const char *color(FILE *stream, enum color which);
/* Overrides that choice. */
void output_set_color(bool on);
/* For a stream in memory whose text will go to stdout. Call it with NULL before closing that. */
void output_color_as_stdout(FILE *stream);

/*
 * If stdout is a terminal, sends it and stderr through the pager until output_end_pager(). That is
 * the first of $SESSION_PAGER, $GIT_PAGER, the user's core.pager, $PAGER and less. The user may
 * quit it early, which is no error: output_is_closed() then tells that the rest can be spared.
 */
void output_start_pager(void);
void output_end_pager(void);
bool output_is_closed(void);
