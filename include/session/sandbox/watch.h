/*
 * Init's watch over a session: the command log, and the watchdog, which keeps the session from
 * taking the machine's memory, processes or disk, and keeps the limits that no cgroup keeps.
 *
 * Give sandbox_begin() the options, and call watch_begin() after sandbox_build(). That returns a
 * link to the watchdog, over which alarms come.
 */
#pragma once

#include "session/config/limits.h"

/* Init's three threads and a job leader, which the limit 'pids' does not count. */
#define OWN_TASKS 4

/* No disk takes more than this many bytes in a millisecond for long, and no process more memory. */
#define FILL_RATE (2 << 20)

struct watch_options {
	struct limits limits;
	const struct strings *denied; /* the names of programs */
};

/* Init takes a copy of each descriptor that is not -1. */
struct watch_plan {
	int commands; /* from command_log_open() */
	int usage;    /* listens on USAGE_SOCKET */
	/* Where a cgroup keeps the limit: its memory.events, cpu.stat or pids.events. */
	int events[RESOURCE_COUNT];
	uint64_t default_pids; /* a new pid namespace has its own pid_max, so init cannot tell */
	uint64_t disk_used;    /* at the start, if 'disk' is set */
};

enum alarm_kind {
	/* The first four are the resources: that limit was hit. For the disk, that is a pause. */
	ALARM_MEMORY_LOW = RESOURCE_COUNT, /* on the machine, so a process was killed */
	ALARM_FORK_BOMB,		   /* near default_pids(), so processes were killed */
	ALARM_DISK_LOW,			   /* the session is being paused */
	ALARM_RESUMED,
	ALARM_COUNT,
};

struct alarm {
	int kind;
	uint64_t amount; /* what the killed processes had, or the room that is left on the disk */
	char victim[16]; /* the name of a process that was killed, or ""; the agent chose it */
};

static inline bool alarm_pauses(const struct alarm *alarm)
{
	return alarm->kind == RESOURCE_DISK || alarm->kind == ALARM_DISK_LOW;
}

/* Whoever waits on `link` passes each alarm on to hear(). */
struct alarm_listener {
	int link;
	void (*hear)(const struct alarm *alarm, void *context);
	void *context;
};

/* Returns the link. */
int watch_begin(int channel, const struct watch_plan *plan, struct error *err);
/* Init's side of that. */
int watch_accept(int channel, struct watch_plan *plan, struct error *err);
/* Never waits. -EAGAIN if there is no alarm, and -EPIPE if there will be none. */
int watch_receive(int link, struct alarm *alarm);
/* Tells the watchdog what the session has on disk now, which init has no way to measure. */
int watch_tell_disk(int link, uint64_t used);

/* When to look again at something of which `headroom` bytes are left, in milliseconds. */
int watch_interval(uint64_t headroom);
/* The size of the tmpfs behind /tmp and the other scratch directories. `options` may be NULL. */
uint64_t scratch_size(const struct watch_options *options);
