/* What a program wrote to its terminal, as plain lines. The supervisor never runs this. */
#pragma once

#include "session/util/list.h"

/* The latest of a terminal's output, with its changes of size, in the session's directory. */
#define TERMINAL_LOG "terminal.log"
#define TERMINAL_LOG_MAX (1 << 20)

/*
 * Appends the last `max_lines` lines, which are printable. Agents draw by moving the cursor, so
 * text is put where a screen would have it. Styles are left out, and each character takes one
 * column. Until the bytes give a size, as TERMINAL_LOG does, a newline also returns the carriage.
 */
void transcript_lines(const char *bytes, size_t len, size_t max_lines, struct strings *lines);
