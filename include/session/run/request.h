/* What was asked of a run. The command line fills a request, and nothing changes it afterwards. */
#pragma once

#include "session/util/list.h"

struct omissions;
struct resumption;

enum run_mode {
	/* Creates or resumes a session, which then remembers the command and the flags. */
	RUN_MAIN,
	/* Enters a session that exists, running or stopped, with the flags of its last run. */
	RUN_GUEST,
};

/* A setting for this run alone: "--net none" is { "net", "none" }. See settings_set(). */
struct run_flag {
	const char *name, *value;
};

struct run_flags {
	LIST_OF(struct run_flag);
};

/* Owns the list of flags, and borrows every string. */
struct run_request {
	enum run_mode mode;
	const char *name; /* NULL for a new session; for a guest, NULL means the only session */
	const char *from; /* the commit that a new session starts from; NULL for the checkout */
	const struct strings *command;
	struct run_flags flags; /* in the order given */
	uint64_t timeout;	/* in milliseconds; 0 for none */
	bool is_shell;		/* no command was given, so it is the user's shell */
	bool direct;		/* work on the real project, and not on a copy */
	bool detached;		/* in the background, with its output in a log; see detach.h */
	bool prepared;		/* the session is new, and comes from run_create() */
	bool terminal;		/* detached, but with a pty to attach to */
	bool for_editor;	/* a sandbox that this guest starts gives way to a run or a sync */
	bool traced;		/* record the paths that the command does not find */

	/* NULL unless it is a `resume`; see resume.h. */
	const struct resumption *resumption;

	/* Called during and after the freeze of a new session's project. Either may be NULL. */
	void (*on_progress)(uint64_t done, uint64_t total);
	void (*on_omissions)(const struct omissions *omissions);
};

static inline void run_request_release(struct run_request *request)
{
	free(take(&request->flags).at);
}
