/*
 * A shell that saw its child stop would take the terminal back. So a parent is stopped before its
 * children and continued after them, and finds nothing to report.
 */
#include "sandbox/init/pause.h"

#include "sandbox/init/seccomp-notify.h"
#include "session/fs/access.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <signal.h>

#define PAUSE_TIMEOUT (10 * NANOSECONDS)
#define BRIEF_PAUSE_TIMEOUT NANOSECONDS

struct task {
	pid_t pid, parent;
	pid_t running; /* one of its threads that runs, or 0 */
};

struct tasks {
	LIST_OF(struct task);
};

static void tasks_release(struct tasks *tasks)
{
	free(tasks->at);
}

static void list_dir(const char *path, struct strings *names)
{
	AUTO_FD int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	tree_list(dir, names);
}

/* A thread whose call init holds cannot be stopped, and need not be. */
static void read_thread(struct task *task, pid_t thread)
{
	AUTO_FREE char *path = format("/proc/%d/task/%d/stat", task->pid, thread);
	AUTO(buffer) text = { 0 };
	const char *fields;

	/* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
	if (read_file(AT_FDCWD, path, 4096, &text) < 0 || !(fields = strrchr(text.data, ')')))
		return;
	task->parent = strtol(fields + 4, NULL, 10);
	if (!strchr("TtZX", fields[2]) && !(fields[2] == 'D' && seccomp_notify_holds(thread)))
		task->running = thread;
}

static void read_task(struct task *task)
{
	AUTO_FREE char *dir = format("/proc/%d/task", task->pid);
	AUTO(strings) threads = { 0 };

	list_dir(dir, &threads);
	for (size_t i = 0; i < threads.len && !task->running; i++)
		read_thread(task, strtol(threads.at[i], NULL, 10));
}

static bool is_traced(pid_t pid)
{
	AUTO_FREE char *path = format("/proc/%d/status", pid);
	AUTO(buffer) text = { 0 };

	return read_file(AT_FDCWD, path, 1 << 16, &text) == 0 &&
	       !strstr(buffer_text(&text), "\nTracerPid:\t0\n");
}

static void find_running(struct tasks *running, bool spare_traced)
{
	AUTO(strings) names = { 0 };

	list_dir("/proc", &names);
	list_each (name, &names) {
		struct task task = { .pid = strtol(*name, NULL, 10) };

		if (task.pid > 1)
			read_task(&task);
		if (task.running && !(spare_traced && is_traced(task.pid)))
			*list_push(running) = task;
	}
}

static bool has_task(const struct tasks *tasks, pid_t pid)
{
	list_each (task, tasks)
		if (task->pid == pid)
			return true;
	return false;
}

/* With kill(), the kernel might leave the signal to a thread whose call init holds. */
static void stop_process(struct stopped_processes *stopped, const struct task *task)
{
	tgkill(task->pid, task->running, SIGSTOP);
	list_each (known, stopped)
		if (*known == task->pid)
			return;
	*list_push(stopped) = task->pid;
}

static bool stop_all(struct stopped_processes *stopped, int64_t timeout, bool spare_traced)
{
	int64_t deadline = clock_now(CLOCK_MONOTONIC) + timeout;

	/* One scan could miss a process that was forked during it. */
	for (int quiet_scans = 0; quiet_scans < 2;) {
		AUTO(tasks) running = { 0 };

		find_running(&running, spare_traced);
		quiet_scans = running.len ? 0 : quiet_scans + 1;
		if (running.len && clock_now(CLOCK_MONOTONIC) > deadline)
			return false;
		list_each (task, &running)
			if (!has_task(&running, task->parent))
				stop_process(stopped, task);
		if (running.len)
			usleep(200);
	}
	return true;
}

int pause_processes(struct stopped_processes *stopped, struct error *err)
{
	if (!stop_all(stopped, PAUSE_TIMEOUT, false))
		return refuse(err, ETIMEDOUT, "the session's processes do not stand still");
	return 0;
}

void pause_processes_briefly(struct stopped_processes *stopped)
{
	stop_all(stopped, BRIEF_PAUSE_TIMEOUT, true);
}

void resume_processes(struct stopped_processes *stopped)
{
	list_each_reverse (pid, stopped)
		kill(*pid, SIGCONT);
	free(take(stopped).at);
}
