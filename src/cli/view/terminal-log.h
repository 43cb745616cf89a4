/* The output of a detached run that has a terminal, as plain lines. */
#pragma once

#include "session/store/session.h"

/* Start with all zeroes. */
struct terminal_log {
	struct strings seen;  /* the terminal's lines at the last look */
	struct strings shown; /* those of them that have been printed */
	int64_t next_look;
};

/*
 * Prints the lines that are new since the last call. Where the program draws over its earlier
 * lines, a line is printed only once it stands still, unless `is_last`. That leaves out spinners.
 */
void terminal_log_show(struct terminal_log *log, const struct session *session, bool is_last);
void terminal_log_release(struct terminal_log *log);
