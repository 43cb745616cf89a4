/* The user's hooks: shell commands that run on the host, in the project's directory. */
#pragma once

#include "session/config/settings.h"

struct hook_event {
	enum hook hook;
	const char *session;
	int status;		      /* after a run: the command's */
	bool detached;		      /* around a run */
	const char *reason, *message; /* for HOOK_ATTENTION; the message may be NULL */
};

/*
 * Runs an event's commands in order, with their output on stderr, and stops at one that fails:
 * a veto before a run or a commit, and afterwards only worth a warning. Without commands it
 * costs nothing. Hooks call `session` themselves, so the caller must not hold the project lock.
 */
int hooks_run(const struct settings *settings, const struct hook_event *event, struct error *err);
/* The same without waiting, and away from the terminal, which an agent may be drawing on. */
void hooks_start(const struct settings *settings, const struct hook_event *event);
