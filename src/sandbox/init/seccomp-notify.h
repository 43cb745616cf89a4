/*
 * A thread of init's that sees some system calls before the kernel carries them out. It only
 * prepares and observes, with no more rights than the agent, so no confinement rests on it.
 */
#pragma once

#include "session/sandbox/sandbox.h"

/*
 * Applies to the calling thread and to every process that it starts from now on. The kernel allows
 * one seccomp listener, so if an outer sandbox has one, directories are not copied up and renaming
 * them may fail with EXDEV.
 */
int seccomp_notify_start(enum seccomp_notify seccomp_notify, struct error *err);

/* While the lock is held, no file is changed for a rename, and no held call goes on. */
void seccomp_notify_lock(void);
void seccomp_notify_unlock(void);

/* Whether that thread of the sandbox waits for a rename to be prepared. */
bool seccomp_notify_holds(pid_t thread);

/* Writes the paths that were not found as one row, if there are any. */
void seccomp_notify_write_missing(struct buffer *out);
