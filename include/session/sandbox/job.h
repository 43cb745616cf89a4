/*
 * Running a command in a sandbox as a job, in the sense that a shell gives the word: its streams,
 * signals and Ctrl-Z work as if it were our own child.
 */
#pragma once

#include "session/sandbox/spawn.h"
#include "session/sandbox/watch.h"

enum job_event {
	JOB_STARTED,
	JOB_LINGERING, /* the command has ended, but clients that joined still use the sandbox */
};

struct job {
	struct spawn spawn; /* its streams may be any files; the command gets pipes or a pty */
	void (*notify)(enum job_event event, void *context); /* may be NULL */
	void *context;
	struct alarm_listener *alarms; /* may be NULL */

	bool started;
	bool dismissed;		/* we were told to end, or the terminal is gone */
	struct strings missing; /* with NOTIFY_LOOKUPS, the paths that it did not find */
};

/* Runs it to the end, and returns its status. */
int job_run(struct job *job, int channel, struct error *err);
