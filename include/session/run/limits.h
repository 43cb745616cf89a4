/*
 * Keeping a run within its limits, and within what the machine can spare.
 *
 * A cgroup from the systemd user manager keeps 'memory', 'cpus' and 'pids' where it can. The
 * watchdog (sandbox/watch.h) keeps the rest, and guards the machine in every run.
 *
 *	limiter_confine()	after sandbox_begin(): gets the cgroup, or refuses a limit
 *	limiter_watch()		after sandbox_build(): starts the watchdog and the command log
 *	job_run()		with `listener`, which says when the session is paused and resumed
 *	limiter_end()		after sandbox_release(): says which limits were hit
 */
#pragma once

#include "session/config/settings.h"
#include "session/sandbox/watch.h"
#include "session/store/session.h"

struct limiter {
	struct limits limits;
	int events[RESOURCE_COUNT]; /* as in struct watch_plan */
	struct alarm_listener listener;
	pid_t disk_meter;
	const struct session *session;
	uint64_t earlier_kills; /* by the kernel for lack of memory, on the whole machine */
	bool paused;
	bool raised[ALARM_COUNT];
	struct alarm alarms[ALARM_COUNT]; /* the last of each kind that was raised */
};

#define LIMITER_INIT                                              \
	{                                                         \
		.events = { -1, -1, -1, -1 }, .listener.link = -1 \
	}

int limiter_confine(struct limiter *limiter, pid_t init, const struct limits *limits, bool direct,
		    struct error *err);
int limiter_watch(struct limiter *limiter, int channel, const struct session *session,
		  const struct settings *settings, struct error *err);
/* `status` is the command's. */
void limiter_end(struct limiter *limiter, int status);

/* What keeps one resource in bounds. */
struct keeping {
	struct short_text limit; /* "none" if there is none */
	const char *mechanism; /* "cgroup", "watchdog", "affinity", "rlimit", or NULL for nothing */
	const char *how;       /* a phrase for people */
};

/*
 * Finds out what would keep each limit, by trying. NULL stands for an example of each limit.
 * Fills `keeping` in any case, and fails only if there is a manager and it makes no cgroup.
 */
int limits_explain(const struct limits *limits, struct keeping keeping[static RESOURCE_COUNT],
		   struct error *err);
