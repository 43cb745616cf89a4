/*
 * The dashboard changes nothing itself: it runs the commands of `session`, as the user would. What
 * may be slow runs in the background, so that keys are answered meanwhile.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

#include <sys/types.h>

/* A process in the background. All zeroes is none. */
struct child {
	pid_t pid;
	int pipe; /* from its stdout and stderr */
	struct buffer output;
	bool is_cut; /* it had more to say than we take */
	int status;
	int64_t started;
	int64_t rest_until; /* work that repeats waits for this, and so takes a fifth of the time */
};

/* Milliseconds, on a clock that never goes back. */
int64_t top_now(void);

/* Starts `session -C project WORD...`. The words end with NULL. */
int child_start(struct child *child, const char *project, const char *const *words,
		struct error *err);
/* Forks, and returns as fork() does. The new process must end with _exit(). */
pid_t child_fork(struct child *child, struct error *err);
/* Takes what has arrived on `pipe`. Returns true when the child has ended. */
bool child_read(struct child *child);
/* Kills a child that is still there, so use it only for one that changes nothing. */
void child_release(struct child *child);

/* Runs such a command on the terminal, and returns its status. */
int run_in_foreground(const char *project, const char *const *words, struct error *err);
