/*
 * usage: measure COMMAND...
 *
 * Runs a command with its output discarded, and waits for all that it leaves behind too. Prints
 * its elapsed time and the processor time of what outlived it, in microseconds, and its peak
 * memory in kilobytes.
 */
#include "session/util/process.h"
#include "session/util/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int64_t microseconds(struct timeval time)
{
	return time.tv_sec * INT64_C(1000000) + time.tv_usec;
}

int main(UNUSED int argc, char **argv)
{
	AUTO_FD int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	const struct process process =
		PROCESS(.argv = (const char **)argv + 1, .in = null, .out = null);
	int64_t began, elapsed, background = 0;
	struct rusage own, other;
	AUTO(error) err = { 0 };
	int status;
	pid_t pid;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	began = clock_now(CLOCK_MONOTONIC);
	pid = process_start(&process, &err);
	if (pid < 0 || wait4(pid, &status, 0, &own) < 0) {
		fprintf(stderr, "measure: cannot run %s\n", argv[1]);
		return 127;
	}
	elapsed = (clock_now(CLOCK_MONOTONIC) - began) / 1000;
	while (wait4(-1, NULL, __WALL, &other) > 0)
		background += microseconds(other.ru_utime) + microseconds(other.ru_stime);
	printf("%" PRId64 " %" PRId64 " %ld\n", elapsed, background, own.ru_maxrss);
	return shell_status(status);
}
