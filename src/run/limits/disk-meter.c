/*
 * Measuring walks all that the session wrote. But a session grows by no more than its disk shrinks,
 * and that takes one call to see. So a walk is due when the limit may have been passed.
 */
#include "run/limits/disk-meter.h"

#include "session/sandbox/usage.h"
#include "session/sandbox/watch.h"
#include "session/util/process.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>

#define LEAST_HEADROOM (1 << 20)
/*
 * What others delete can hide the session's growth, and btrfs shows it only with its next
 * transaction. Walks for that take 1 part in this of the time.
 */
#define ROUTINE_SHARE 100

uint64_t disk_meter_read(const struct session *session)
{
	AUTO(session)
	now = { .project = session->project,
		.name = xstrdup(session->name),
		.dir = fcntl(session->dir, F_DUPFD_CLOEXEC, 0),
		.run_lock = -1 };

	return usage_of_disk(session_load_record(&now) == 0 ? &now : session);
}

static uint64_t room_on_disk(const struct session *session)
{
	struct statvfs fs;

	return fstatvfs(session->project->layers, &fs) < 0 ? 0 : fs.f_bfree * fs.f_frsize;
}

/* `room` is what the disk had before the last walk, which took `cost` nanoseconds. */
static void await_growth(const struct session *session, uint64_t room, uint64_t headroom,
			 int64_t cost)
{
	int64_t routine = clock_now(CLOCK_MONOTONIC) + MAX(NANOSECONDS, ROUTINE_SHARE * cost);

	for (uint64_t taken = 0; taken < headroom;) {
		uint64_t before = room;

		usleep(1000 * watch_interval(headroom - taken));
		room = room_on_disk(session);
		taken += before - MIN(before, room);
		if (clock_now(CLOCK_MONOTONIC) > routine)
			return;
	}
}

static _Noreturn void run_meter(const struct session *session, uint64_t limit, uint64_t used,
				uint64_t room, int link)
{
	for (int64_t cost = 0; watch_tell_disk(link, used) == 0;) {
		await_growth(session, room, MAX(limit - MIN(limit, used), LEAST_HEADROOM), cost);
		room = room_on_disk(session);
		cost = -clock_now(CLOCK_MONOTONIC);
		used = disk_meter_read(session);
		cost += clock_now(CLOCK_MONOTONIC);
	}
	_exit(0);
}

pid_t disk_meter_start(const struct session *session, uint64_t limit, uint64_t used, int link,
		       struct error *err)
{
	const struct project *project = session->project;
	uint64_t room = room_on_disk(session);
	pid_t pid = fork();

	if (pid != 0)
		return pid < 0 ? fail(err, errno, "cannot start measuring the session") : pid;
	/* Ctrl-Z stops the supervisor, but not all of the session. */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int stream = 0, null = open("/dev/null", O_RDWR); stream < 3; stream++)
		dup2(null, stream);
	close_other_fds((int[]){ link, session->dir, project->sessions, project->layers }, 4);
	run_meter(session, limit, used, room, link);
}
