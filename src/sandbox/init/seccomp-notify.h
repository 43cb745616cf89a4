/*
 * A thread of init's that sees some system calls before the kernel carries them out. It only
 * prepares and observes, with no more rights than the agent, so no confinement rests on it.
 */
#pragma once

#include "session/sandbox/sandbox.h"

/*
 * Watches whatever the calling thread does and starts from now on. Under another program's
 * watch, where the kernel allows no second one, renames go unaided.
 */
int watch_start(enum seccomp_notify seccomp_notify, struct error *err);

/* Between these two, the thread changes no file. */
void watch_hold(void);
void watch_resume(void);

/* While held: makes a record of the paths that were not found, as one row, if there are any. */
void watch_write_missing(struct buffer *out);
