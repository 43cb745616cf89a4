/*
 * The watchdog is a thread of init's. It looks at memory, processes and disks, the more often the
 * less room is left, and once a second at least. Unless something is short or the user has set a
 * limit, it reads only the machine's totals.
 */
#pragma once

#include "sandbox/init/pause.h"
#include "session/sandbox/mounts.h"
#include "session/sandbox/watch.h"

#include <linux/seccomp.h>
#include <sched.h>

/* Makes init, and so all that it starts, the kernel's first choice when memory runs out. */
int watchdog_volunteer(struct error *err);
/* The descriptor that watchdog_volunteer() has opened, which init must keep. */
int watchdog_score_file(void);

/*
 * Call it in the finished sandbox, without privileges. Takes over `link` and the plan's
 * descriptors for the watchdog. `store` is any file in the store.
 */
int watchdog_start(int link, const struct watch_plan *plan, const struct limits *limits,
		   const struct mounts *mounts, int store, struct error *err);
/* A fork() whose child the kernel would kill before init. */
pid_t watchdog_fork(void);
/* For a call of fallocate(), always from the same thread. Returns -ENOSPC if it would fill a disk,
 * or 0. */
int watchdog_admit_allocation(const struct seccomp_notif *call);
/* Reports the limits that were hit since the last look. Call it before the processes are killed. */
void watchdog_finish(void);

/* The rest is shared with the files that each watch one thing. Each check returns its interval. */

/* Tells the supervisor. Only the alarms about the disk are sent more than once. */
void watchdog_alarm(const struct alarm *alarm);

/* `limit` is 0 if there is none for us to keep. */
int check_memory(uint64_t limit);

struct process_watch {
	uint64_t limit;	  /* of processes and threads; 0 if a cgroup keeps it */
	bool is_default;  /* so whatever comes near it is a runaway */
	uint64_t at_most; /* how many there can be now */
	uint64_t last_pid;
};

/* Has the kernel keep the limit too. */
int limit_processes(uint64_t limit, struct error *err);
int check_processes(struct process_watch *watch);
/* For a command that has just ended, perhaps because it could not fork. */
void check_processes_last(uint64_t limit);

/* Confines the calling thread, and all that it starts, to `count` processors, and fills `cpus`. */
int pin_to_cpus(cpu_set_t *cpus, uint64_t count, struct error *err);
/* Brings back the threads that have moved themselves elsewhere. */
void repin_processes(const cpu_set_t *cpus);

/* Bytes or inodes that may run out. */
struct supply {
	uint64_t floor;	     /* with less than this left, the session is paused */
	uint64_t next_pause; /* lower than that during a pause, so that a guest can clean up */
};

/* A call of fallocate() that was let through, and may not have taken its room yet. */
struct allocation {
	pid_t thread;
	int fd; /* the thread's */
	dev_t device;
	ino_t inode;
	uint64_t needed, goal; /* the bytes that it adds, and that the file has afterwards */
};

struct disk {
	int file;
	int btrfs_counters; /* negative on other filesystems */
	dev_t device;
	uint64_t size;
	struct supply bytes, inodes;
	LIST(struct allocation) allocations; /* only check_allocation() uses these */
};

struct disk_watch {
	LIST(struct disk) disks;
	uint64_t limit, used, next_pause; /* of the setting 'disk' */
	_Atomic uint64_t allocated;	  /* by fallocate(), which the kernel counts as no write */
	bool paused;
	struct stopped_processes stopped;
};

/* Watches the store's filesystem, and those of the host's paths that are mounted writable. */
void disk_watch_start(struct disk_watch *watch, int store, const struct mounts *mounts,
		      uint64_t limit, uint64_t used);
int check_disks(struct disk_watch *watch);
int check_allocation(struct disk_watch *watch, const struct seccomp_notif *call);
