#include "sandbox/init/watchdog.h"

#include "sandbox/init/census.h"
#include "session/sandbox/usage.h"
#include "session/util/local.h"
#include "session/util/text.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/socket.h>

/*
 * In thousandths of the machine's memory, which the kernel adds to what a process has. A command
 * can lower its own score, but not init's, and all end with init.
 */
#define INIT_SCORE "900"
#define COMMAND_SCORE "1000"

/* Processor time comes in ticks of 10 ms, so a shorter average would be mostly noise. */
#define LEAST_AVERAGE_MS 500

/* The load of the processors, as an average between two looks. */
struct load {
	int64_t since; /* in milliseconds, like `cpu_time` */
	uint64_t cpu_time, cpus;
};

static struct {
	int score_file, link;
	struct watch_plan plan;
	struct limits limits;
	struct limits ours; /* those that no cgroup keeps */
	atomic_uint raised; /* a bit for each kind of alarm */
	/* Only the thread changes these. */
	struct process_watch processes;
	struct disk_watch disks;
	cpu_set_t cpus;
	struct load checked, shown;
} watchdog = { .score_file = -1, .link = -1 };

static int set_score(const char *score)
{
	return or_errno(pwrite(watchdog.score_file, score, strlen(score), 0));
}

/* Without its privileges, init could no longer open the file. */
int watchdog_volunteer(struct error *err)
{
	watchdog.score_file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	if (watchdog.score_file < 0 || set_score(COMMAND_SCORE) < 0)
		return fail(err, errno, "cannot offer the sandbox to the out-of-memory killer");
	return 0;
}

int watchdog_score_file(void)
{
	return watchdog.score_file;
}

pid_t watchdog_fork(void)
{
	pid_t pid;
	int code;

	set_score(COMMAND_SCORE);
	pid = fork();
	code = errno;
	if (pid != 0)
		set_score(INIT_SCORE);
	errno = code;
	return pid;
}

void watchdog_alarm(const struct alarm *alarm)
{
	bool repeats = alarm_pauses(alarm) || alarm->kind == ALARM_RESUMED;
	unsigned int bit = 1U << alarm->kind;

	if (!(atomic_fetch_or(&watchdog.raised, bit) & bit) || repeats)
		local_send(watchdog.link, alarm, sizeof(*alarm), 0, MSG_DONTWAIT);
}

static int64_t now(void)
{
	return clock_now(CLOCK_MONOTONIC) / 1000000;
}

static uint64_t update_load(struct load *load, const struct census *census)
{
	int64_t elapsed = now() - load->since;

	if (elapsed >= LEAST_AVERAGE_MS) {
		uint64_t spent = MAX(census->cpu_time, load->cpu_time) - load->cpu_time;

		*load = (struct load){ now(), census->cpu_time, spent * ONE_CPU / elapsed };
	}
	return load->cpus;
}

static void check_cgroup(void)
{
	static const char *const counters[] = {
		[RESOURCE_MEMORY] = "\noom_kill ",
		[RESOURCE_CPUS] = "\nnr_throttled ",
		[RESOURCE_PIDS] = "max ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		char text[1024] = "";

		if (watchdog.plan.events[i] >= 0 &&
		    pread(watchdog.plan.events[i], text, sizeof(text) - 1, 0) > 0 &&
		    number_after(text, counters[i]))
			watchdog_alarm(&(struct alarm){ .kind = i });
	}
}

static void check_cpus(uint64_t limit)
{
	AUTO(census) census = { 0 };

	if (!limit || now() - watchdog.checked.since < LEAST_AVERAGE_MS)
		return;
	repin_processes(&watchdog.cpus);
	census_take(&census);
	census_measure(&census);
	if (update_load(&watchdog.checked, &census) >= limit * 9 / 10)
		watchdog_alarm(&(struct alarm){ .kind = RESOURCE_CPUS });
}

/* Returns the milliseconds until the next look. */
static int check_all(void)
{
	int processes = check_processes(&watchdog.processes);
	int memory = check_memory(watchdog.ours.of[RESOURCE_MEMORY]);
	int disks = check_disks(&watchdog.disks);

	check_cpus(watchdog.ours.of[RESOURCE_CPUS]);
	check_cgroup();
	return MIN(processes, MIN(memory, disks));
}

static void tell_usage(void)
{
	AUTO_FD int client = accept4(watchdog.plan.usage, NULL, NULL, SOCK_CLOEXEC);
	struct usage usage = { .limits = watchdog.limits, .paused = watchdog.disks.paused };
	AUTO(census) census = { 0 };

	census_take(&census);
	census_measure(&census);
	usage.memory = census_memory(&census);
	usage.cpus = update_load(&watchdog.shown, &census);
	usage.pids = MAX(census_count_threads(&census), 1) - 1;
	local_send(client, &usage, sizeof(usage), 0, MSG_DONTWAIT);
}

/* The first look comes after a short wait, so that a start does not pay for it. */
static void *run_watchdog(UNUSED void *nothing)
{
	struct pollfd events[] = { { watchdog.plan.usage, POLLIN, 0 },
				   { watchdog.link, POLLIN, 0 } };

	for (int interval = watch_interval(0);; interval = check_all()) {
		poll(events, ARRAY_SIZE(events), interval);
		if (events[0].revents)
			tell_usage();
		if (events[1].revents && local_receive(watchdog.link, &watchdog.disks.used,
						       sizeof(watchdog.disks.used), 0) < 0)
			events[1].fd = -1;
	}
	return NULL;
}

int watchdog_start(int link, const struct watch_plan *plan, const struct limits *limits,
		   const struct mounts *mounts, int store, struct error *err)
{
	const uint64_t *ours = watchdog.ours.of;
	pthread_t thread;
	int r = 0;

	watchdog.link = link;
	watchdog.plan = *plan;
	watchdog.limits = *limits;
	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		watchdog.ours.of[i] = plan->events[i] < 0 ? limits->of[i] : 0;
	watchdog.checked.since = watchdog.shown.since = now();
	disk_watch_start(&watchdog.disks, store, mounts, ours[RESOURCE_DISK], plan->disk_used);
	if (plan->events[RESOURCE_PIDS] < 0) {
		watchdog.processes.is_default = !ours[RESOURCE_PIDS];
		watchdog.processes.limit = ours[RESOURCE_PIDS] ?: plan->default_pids;
		r = limit_processes(watchdog.processes.limit, err);
	}
	if (r < 0)
		return r;
	if (ours[RESOURCE_CPUS])
		r = pin_to_cpus(&watchdog.cpus, ours[RESOURCE_CPUS] / ONE_CPU, err);
	if (r < 0)
		return r;
	r = pthread_create(&thread, NULL, run_watchdog, NULL);
	return r != 0 ? fail(err, r, "cannot start the watchdog") : 0;
}

int watchdog_admit_allocation(const struct seccomp_notif *call)
{
	return check_allocation(&watchdog.disks, call);
}

void watchdog_finish(void)
{
	if (watchdog.link < 0)
		return;
	check_cgroup();
	if (watchdog.ours.of[RESOURCE_PIDS])
		check_processes_last(watchdog.ours.of[RESOURCE_PIDS]);
}
