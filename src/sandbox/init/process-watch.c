/* Keeping the number of processes, and the processors that they use, without a cgroup. */
#include "sandbox/init/watchdog.h"

#include "sandbox/init/census.h"
#include "session/util/text.h"

#include <limits.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>

/* A process that has just ended, and the job leader that followed it. */
#define JUST_ENDED 2

#define CLOSE_INTERVAL_MS 100

/* Set inside a user namespace, RLIMIT_NPROC counts only the processes in it. It spares root. */
int limit_processes(uint64_t limit, struct error *err)
{
	struct rlimit tasks = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_NPROC, &tasks);
	tasks.rlim_cur = tasks.rlim_max = MIN(tasks.rlim_max, limit + OWN_TASKS);
	if (setrlimit(RLIMIT_NPROC, &tasks) < 0)
		return fail(err, errno, "cannot limit the number of processes");
	return 0;
}

static int by_group(const void *a, const void *b)
{
	return ((const struct member *)a)->group - ((const struct member *)b)->group;
}

/*
 * Agents give each command a process group, so killing the group with the most threads usually
 * spares the agent. No fork() escapes a signal to a group.
 */
static void kill_crowd(struct census *census, uint64_t count)
{
	uint64_t most = 0;
	pid_t crowd = 0;

	list_sort(census, by_group);
	for (size_t first = 0, end = 0; first < census->len; first = end) {
		struct census group = { census->at + first };
		uint64_t size;

		while (end < census->len && census->at[end].group == group.at->group)
			end++;
		group.len = end - first;
		size = count == census->len ? group.len : census_count_threads(&group);
		if (size > most && group.at->group > 1) {
			most = size;
			crowd = group.at->group;
		}
	}
	kill(crowd && most >= count / 4 ? -crowd : -1, SIGKILL);
}

/* The last field of /proc/loadavg is the newest id in the reader's namespace. */
static uint64_t read_last_pid(void)
{
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, "/proc/loadavg", 256, &text);
	return strtoull(strrchr(buffer_text(&text), ' ') ?: "", NULL, 10);
}

int check_processes(struct process_watch *watch)
{
	/* With the job leader. A bomb's count wavers below the limit, as its processes give up. */
	uint64_t full = watch->is_default ? watch->limit / 8 * 7 : watch->limit + 1;
	uint64_t last_pid = watch->limit ? read_last_pid() : 0, count;
	/* Only the watchdog stops root's bomb, and only a frequent look sees a limit being hit. */
	bool is_relaxed = !watch->limit || (watch->is_default && geteuid() != 0);
	int interval = is_relaxed ? INT_MAX : CLOSE_INTERVAL_MS;
	AUTO(census) census = { 0 };

	if (last_pid == watch->last_pid)
		return interval;
	watch->at_most += last_pid > watch->last_pid ? last_pid - watch->last_pid : full;
	watch->last_pid = last_pid;
	if (watch->at_most < full)
		return interval;

	census_take(&census);
	count = census.len >= full ? census.len : census_count_threads(&census);
	watch->at_most = count;
	if (count < full)
		return interval;
	watchdog_alarm(
		&(struct alarm){ watch->is_default ? ALARM_FORK_BOMB : RESOURCE_PIDS, count });
	if (watch->is_default || count > watch->limit + OWN_TASKS)
		kill_crowd(&census, count);
	return watch_interval(0);
}

void check_processes_last(uint64_t limit)
{
	AUTO(census) census = { 0 };

	census_take(&census);
	if (census.len && census_count_threads(&census) + JUST_ENDED > limit)
		watchdog_alarm(&(struct alarm){ .kind = RESOURCE_PIDS });
}

/* Starts at the processor that we are on, so that sessions do not all get the same ones. */
int pin_to_cpus(cpu_set_t *cpus, uint64_t count, struct error *err)
{
	int first = MAX(sched_getcpu(), 0);
	cpu_set_t allowed;

	CPU_ZERO(cpus);
	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return fail(err, errno, "cannot limit the processors");
	for (int i = 0; i < CPU_SETSIZE && (uint64_t)CPU_COUNT(cpus) < count; i++)
		if (CPU_ISSET((first + i) % CPU_SETSIZE, &allowed))
			CPU_SET((first + i) % CPU_SETSIZE, cpus);
	if (sched_setaffinity(0, sizeof(*cpus), cpus) < 0)
		return fail(err, errno, "cannot limit the processors");
	return 0;
}

static void repin_thread(pid_t thread, const cpu_set_t *cpus)
{
	cpu_set_t now, inside;

	if (sched_getaffinity(thread, sizeof(now), &now) < 0)
		return;
	CPU_AND(&inside, &now, cpus);
	if (!CPU_EQUAL(&inside, &now))
		sched_setaffinity(thread, sizeof(*cpus), cpus);
}

void repin_processes(const cpu_set_t *cpus)
{
	AUTO(census) census = { 0 };

	census_take(&census);
	list_each (member, &census) {
		AUTO_FREE char *path = format("/proc/%d/task", member->pid);
		AUTO_FD int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		AUTO(strings) threads = { 0 };

		tree_list(dir, &threads);
		list_each (thread, &threads)
			repin_thread(strtol(*thread, NULL, 10), cpus);
	}
}
