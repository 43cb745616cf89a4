/*
 * What a command has drawn lately, and the modes that it has set: enough to bring a new terminal
 * up to date, by a replay. TERMINAL_LOG has a copy for other processes to read.
 */
#pragma once

#include "sandbox/tty/modes.h"
#include "sandbox/tty/route.h"

#include <sys/ioctl.h>

struct recording {
	struct modes modes;
	struct buffer screens[2]; /* the normal one, and the alternate one */
	bool inexact;		  /* the start is cut off, or some was drawn for another size */
	struct winsize size;

	int dir, log; /* -1 to keep no log; `dir` is borrowed */
	struct buffer unlogged;
	size_t logged;
	bool log_is_stale;
};

void recording_begin(struct recording *recording, int dir);
void recording_add(struct recording *recording, const struct token *token, enum route route);
void recording_resize(struct recording *recording, struct winsize size);
/* Brings the log up to date. A full disk costs only the log. */
void recording_save(struct recording *recording);
/* Appends what draws it all again, on a blank screen. */
void recording_replay(const struct recording *recording, struct buffer *out);
void recording_release(struct recording *recording);
