/*
 * The host's side of `sudo`: a child of the supervisor that sleeps until the first `sudo` of a run,
 * and then makes the sandbox's system writable.
 */
#pragma once

#include "session/ops/workspace.h"

/* Refuses, in words that are meant for an agent too, if `sudo` would. */
int sudo_check(const struct settings *settings, struct error *err);

/* While `pid` is 0 there is none. */
struct sudo_helper {
	pid_t pid;
};

/*
 * Call it after sandbox_build(), without the project lock. If the session has changed its system in
 * an earlier run, this returns once the sandbox, which `channel` leads to, has those changes.
 */
int sudo_helper_start(struct sudo_helper *helper, const struct workspace *workspace,
		      const struct session *session, int channel, struct error *err);
/* Kills it, and does not wait. */
void sudo_helper_release(struct sudo_helper *helper);
