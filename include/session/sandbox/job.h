/*
 * Running a command in a sandbox as a job, in the sense that a shell gives the word: its streams,
 * signals and Ctrl-Z work as if it were our own child.
 */
#pragma once

#include "session/sandbox/activity.h"
#include "session/sandbox/attach.h"
#include "session/sandbox/spawn.h"
#include "session/sandbox/watch.h"

enum job_event {
	JOB_STARTED,
	JOB_LINGERING,	/* the command has ended, but clients that joined still use the sandbox */
	JOB_DETACHED,	/* our terminal is the user's again, and the command goes on */
	JOB_HUNG_UP,	/* our terminal is gone, and the command goes on */
	JOB_NEEDS_USER, /* `activity` tells why */
};

struct job {
	struct spawn spawn; /* its streams may be any files; the command gets pipes or a pty */
	void (*notify)(enum job_event event, void *context); /* may be NULL */
	void (*on_readable)(void *context);		     /* of `watched`; may be NULL */
	int watched;
	void *context;

	/*
	 * If attachable, the command has only a pty, and outlives our terminal. The streams must
	 * then be our controlling terminal, or no terminal at all.
	 */
	bool attachable;
	int session_dir;
	char detach_key;
	struct alarm_listener *alarms; /* may be NULL */

	bool started;
	bool detached; /* from our terminal, since the start */
	struct activity activity;
	struct attached attached; /* call attached_finish() on them */
	struct console *console;  /* while it runs */
	bool dismissed;		  /* we were told to end, or the terminal is gone */
	bool timed_out;
	bool stopped_by_user;	/* sandbox_stop() ended the command */
	struct strings missing; /* with NOTIFY_LOOKUPS, the paths that it did not find */
};

/* Runs it to the end, and returns its status. */
int job_run(struct job *job, int channel, struct error *err);

/* These are for the callbacks. Whether a terminal shows the command now. */
bool job_is_attended(const struct job *job);
/* Shows the user a line, without disturbing what the command draws. */
void job_tell(const struct job *job, const char *text);
