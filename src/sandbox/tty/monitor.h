/*
 * Tells an agent's activity from its terminal. One that reports its state, with OSC 7501, is taken
 * at its word. Any other works while it prints, and waits once it has fallen silent at a prompt.
 * Times are in milliseconds.
 */
#pragma once

#include "sandbox/tty/escape.h"
#include "session/sandbox/activity.h"

/* All zeroes is a command that works. */
struct monitor {
	struct activity activity;
	bool reports;
	char last_character; /* that is no blank */
	int64_t typed_at;
	int64_t silent_at; /* when to look for a prompt, or 0 */
	bool unsaved, needs_user;
	int64_t saved_at, called_at;
};

void monitor_output(struct monitor *monitor, const struct token *token, int64_t now);
/* When monitor_step() has something to do, or INT64_MAX. */
int64_t monitor_deadline(const struct monitor *monitor);
/*
 * Saves the activity in `dir`, and returns whether to call the user. However fast the agent's state
 * changes, that is at most ten writes and one call a second. `pty` is the agent's.
 */
bool monitor_step(struct monitor *monitor, int dir, int pty, int64_t now);
