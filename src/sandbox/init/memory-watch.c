/*
 * The kernel would kill the session first too, but only after the machine has thrashed. And systemd
 * answers the kernel's kill by stopping the whole unit, which may be the user's terminal.
 */
#include "sandbox/init/watchdog.h"

#include "sandbox/init/census.h"
#include "session/util/text.h"

#include <signal.h>
#include <sys/param.h>

#define KILOBYTE 1024
#define LARGEST_RESERVE (UINT64_C(1) << 30)

/* Time for the pages of the killed to come free, so that nothing more is killed for them. */
#define AFTER_KILL_US 100000

struct machine {
	uint64_t available, reserve;
};

/* The last fifth of swap does not count, since systemd-oomd kills whole units within it. */
static struct machine read_machine(void)
{
	AUTO(buffer) info = { 0 };
	uint64_t swap, kept_swap;
	const char *text;

	read_file(AT_FDCWD, "/proc/meminfo", 1 << 16, &info);
	text = buffer_text(&info);
	swap = number_after(text, "SwapFree:");
	kept_swap = MIN(swap, number_after(text, "SwapTotal:") / 5);
	return (struct machine){
		.available = KILOBYTE * (number_after(text, "MemAvailable:") + swap - kept_swap),
		.reserve = MIN(KILOBYTE * number_after(text, "MemTotal:") / 16, LARGEST_RESERVE),
	};
}

static uint64_t size_of(const struct member *member)
{
	return member->memory + MAX(member->shared, member->mounted);
}

static int largest_first(const void *a, const void *b)
{
	return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

/* The files in a nested sandbox's tmpfs last as long as any of its processes. */
static void kill_member(const struct census *census, const struct member *member)
{
	kill(member->pid, SIGKILL);
	if (member->mounted <= member->memory)
		return;
	list_each (other, census)
		if (other->namespace == member->namespace)
			kill(other->pid, SIGKILL);
}

static void kill_largest(struct census *census, uint64_t wanted, int kind)
{
	struct alarm alarm = { .kind = kind };

	list_sort(census, largest_first);
	if (!census->len || !size_of(census->at))
		return;
	/* First, since the run may end with the kill. */
	alarm.amount = size_of(census->at);
	memcpy(alarm.victim, census->at->name, sizeof(alarm.victim));
	watchdog_alarm(&alarm);
	list_each (member, census) {
		if (!wanted || !size_of(member))
			break;
		kill_member(census, member);
		wanted -= MIN(wanted, size_of(member));
	}
	usleep(AFTER_KILL_US);
}

int check_memory(uint64_t limit)
{
	struct machine machine = read_machine();
	uint64_t headroom = machine.available - MIN(machine.available, machine.reserve);
	AUTO(census) census = { 0 };
	uint64_t used, due;

	if (headroom && !limit)
		return watch_interval(headroom);
	census_take(&census);
	census_measure(&census);
	used = census_memory(&census);

	/* The larger a session, the sooner it gives way. So a hog goes before its neighbours. */
	due = MIN(machine.reserve, used / 8);
	if (machine.available < due) {
		kill_largest(&census, due - machine.available, ALARM_MEMORY_LOW);
		return watch_interval(0);
	}
	if (!limit)
		return watch_interval(0);
	if (used > limit) {
		census_refine(&census);
		used = census_memory(&census);
	}
	if (used > limit)
		kill_largest(&census, used - limit, RESOURCE_MEMORY);
	return watch_interval(MIN(headroom, limit - MIN(limit, used)));
}
