/* The user's hooks: shell commands that run on the host, in the project's directory. */
#pragma once

#include "session/config/settings.h"

struct hook_event {
	enum hook hook;
	const char *session;
	int status;    /* after a run: the command's */
	bool detached; /* around a run */
};

/*
 * Runs an event's commands in order, with their output on stderr, and stops at one that fails:
 * a veto before a run or a commit, and afterwards only worth a warning. Without commands it
 * costs nothing. Hooks call `session` themselves, so the caller must not hold the project lock.
 */
int hooks_run(const struct settings *settings, const struct hook_event *event, struct error *err);
