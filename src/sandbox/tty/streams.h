/*
 * A command's standard streams. Through a descriptor, the agent could reopen a file for writing,
 * reconnect a socket or type into a terminal. So it gets only pipes, and a pty of its own.
 */
#pragma once

#include "sandbox/tty/console.h"
#include "session/sandbox/job.h"
#include "session/sandbox/pump.h"

struct streams {
	int outer[3]; /* the caller's, borrowed */
	int inner[3]; /* the command's; -1 for /dev/null */
	int ends[3];  /* ours, of the pipes that we made; else -1 */
	struct pump pumps[3];
	struct terminal terminal;
	struct console console;
	bool keyboard_input; /* the command's input is the terminal */
};

/* Asks the sandbox behind `channel` for a pty if one is needed. A release must follow. */
int streams_open(struct streams *streams, const struct job *job, int channel, struct error *err);
/* Closes our copies of the command's streams. Call it once the command has started. */
void streams_started(struct streams *streams);
/* Closes each pipe whose pump is done, so that the other side sees the end. */
void streams_close_finished(struct streams *streams);
/* Flushes the output, and fails if any was lost. Seeks back over input that was not read. */
int streams_finish(struct streams *streams, struct error *err);
void streams_release(struct streams *streams);
