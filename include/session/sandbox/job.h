/* A command in a sandbox that behaves as a child of ours would: streams, signals, job control. */
#pragma once

#include "session/sandbox/spawn.h"

enum job_event {
	JOB_STARTED,
	JOB_LINGERING, /* it has ended, but the sandbox waits for others to leave */
};

struct job {
	struct spawn spawn; /* whose streams may be anything: the command never gets them itself */
	void (*notify)(enum job_event event, void *context); /* may be NULL */
	void *context;

	bool started;
	bool dismissed;		/* we were told to end, or the terminal is gone */
	struct strings missing; /* with NOTIFY_LOOKUPS, the paths that it did not find */
};

/* Runs it to the end, and returns its status. */
int job_run(struct job *job, int channel, struct error *err);
