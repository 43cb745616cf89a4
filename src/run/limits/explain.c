/* What would keep each limit on this machine, for `doctor` and `config`. */
#include "session/run/limits.h"

#include "run/limits/scope.h"
#include "session/util/process.h"

#include <signal.h>
#include <sys/prctl.h>

/* Tries a scope on a child that only waits. */
static int try_scope(const struct limits *limits, int events[static RESOURCE_COUNT],
		     struct error *err)
{
	pid_t child = fork();
	int r;

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	if (child < 0)
		return fail(err, errno, "cannot start a process");
	r = scope_enter(child, limits, events, err);
	kill(child, SIGKILL);
	process_wait(child);
	if (r == -ENOENT)
		error_release(err);
	return r == -ENOENT ? 0 : r;
}

static struct keeping explain(enum resource resource, uint64_t limit, bool by_cgroup)
{
	static const struct keeping otherwise[RESOURCE_COUNT] = {
		[RESOURCE_MEMORY] = { .mechanism = "watchdog",
				      "the watchdog, which kills after the fact" },
		[RESOURCE_CPUS] = { .mechanism = "affinity", "affinity, in whole processors" },
		[RESOURCE_PIDS] = { .mechanism = "rlimit", "RLIMIT_NPROC" },
		[RESOURCE_DISK] = { .mechanism = "watchdog",
				    "the watchdog, which pauses after the fact" },
	};

	if (by_cgroup)
		return (struct keeping){ .mechanism = "cgroup",
					 "a cgroup of the systemd user manager" };
	if (resource == RESOURCE_CPUS && limit % ONE_CPU)
		return (struct keeping){ .how = "no cgroup can keep it, so a run is refused" };
	return otherwise[resource == RESOURCE_PIDS && geteuid() == 0 ? RESOURCE_MEMORY : resource];
}

int limits_explain(const struct limits *limits, struct keeping keeping[static RESOURCE_COUNT],
		   struct error *err)
{
	static const struct limits examples = { { 1 << 30, ONE_CPU, 1000, 1 << 30 } };
	static const struct keeping unset[RESOURCE_COUNT] = {
		[RESOURCE_MEMORY] = { .how = "the session dies first if the machine runs out" },
		[RESOURCE_CPUS] = { .how = "the session may use every processor" },
		[RESOURCE_DISK] = { .how = "the session is paused if a disk is nearly full" },
	};
	const struct limits *tried = limits ?: &examples;
	int events[RESOURCE_COUNT] = { -1, -1, -1, -1 };
	int r = scope_is_wanted(tried) ? try_scope(tried, events, err) : 0;

	for (size_t i = 0; i < RESOURCE_COUNT; i++) {
		uint64_t limit = tried->of[i] ?: (i == RESOURCE_PIDS ? default_pids() : 0);

		keeping[i] = limit ? explain(i, limit, events[i] >= 0) : unset[i];
		keeping[i].limit = limit ? show_amount(i, limit) : (struct short_text){ "none" };
	}
	scope_close_events(events);
	return r;
}
