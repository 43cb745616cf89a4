/*
 * A shell that saw its child stop would take the terminal back. So a parent is stopped before its
 * children and continued after them, and finds nothing to report.
 */
#include "sandbox/init/pause.h"

#include "session/fs/access.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <signal.h>

#define PAUSE_TIMEOUT (10 * NANOSECONDS)

struct task {
	pid_t pid, parent;
	bool runs;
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

static void read_thread(struct task *task, const char *thread)
{
	AUTO_FREE char *path = path_join(thread, "stat");
	AUTO(buffer) text = { 0 };
	const char *fields;

	/* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
	if (read_file(AT_FDCWD, path, 4096, &text) < 0 || !(fields = strrchr(text.data, ')')))
		return;
	task->parent = strtol(fields + 4, NULL, 10);
	task->runs = !strchr("TtZX", fields[2]);
}

static void read_task(struct task *task)
{
	AUTO_FREE char *dir = format("/proc/%d/task", task->pid);
	AUTO(strings) threads = { 0 };

	list_dir(dir, &threads);
	for (size_t i = 0; i < threads.len && !task->runs; i++) {
		AUTO_FREE char *thread = path_join(dir, threads.at[i]);

		read_thread(task, thread);
	}
}

static void find_running(struct tasks *running)
{
	AUTO(strings) names = { 0 };

	list_dir("/proc", &names);
	list_each (name, &names) {
		struct task task = { .pid = strtol(*name, NULL, 10) };

		if (task.pid > 1)
			read_task(&task);
		if (task.runs)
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

static void stop_process(struct stopped_processes *stopped, pid_t pid)
{
	kill(pid, SIGSTOP);
	list_each (known, stopped)
		if (*known == pid)
			return;
	*list_push(stopped) = pid;
}

int pause_processes(struct stopped_processes *stopped, struct error *err)
{
	int64_t deadline = clock_now(CLOCK_MONOTONIC) + PAUSE_TIMEOUT;

	/* One scan could miss a process that was forked during it. */
	for (int quiet_scans = 0; quiet_scans < 2;) {
		AUTO(tasks) running = { 0 };

		find_running(&running);
		quiet_scans = running.len ? 0 : quiet_scans + 1;
		if (running.len && clock_now(CLOCK_MONOTONIC) > deadline)
			return refuse(err, ETIMEDOUT, "the session's processes do not stand still");
		list_each (task, &running)
			if (!has_task(&running, task->parent))
				stop_process(stopped, task->pid);
		if (running.len)
			usleep(200);
	}
	return 0;
}

void resume_processes(struct stopped_processes *stopped)
{
	list_each_reverse (pid, stopped)
		kill(*pid, SIGCONT);
	free(take(stopped).at);
}
