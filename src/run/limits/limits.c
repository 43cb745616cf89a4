#include "session/run/limits.h"

#include "run/limits/disk-meter.h"
#include "run/limits/scope.h"
#include "session/sandbox/command-log.h"
#include "session/sandbox/usage.h"
#include "session/util/local.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <signal.h>

static uint64_t count_kernel_kills(void)
{
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, "/proc/vmstat", 1 << 16, &text);
	return number_after(buffer_text(&text), "\noom_kill ");
}

int limiter_confine(struct limiter *limiter, pid_t init, const struct limits *limits, bool direct,
		    struct error *err)
{
	uint64_t cpus = limits->of[RESOURCE_CPUS];
	AUTO(error) trouble = { 0 };

	limiter->limits = *limits;
	if (direct && limits->of[RESOURCE_DISK]) {
		refuse(err, ENOTSUP,
		       "cannot keep the limit 'disk': a direct session writes to the real project");
		return hint(err, "'--disk none' lifts the limit");
	}
	if (scope_is_wanted(limits) && scope_enter(init, limits, limiter->events, &trouble) < 0 &&
	    trouble.code != ENOENT)
		say("%s; the watchdog keeps the limits instead", trouble.message);
	if (cpus % ONE_CPU && limiter->events[RESOURCE_CPUS] < 0) {
		refuse(err, ENOTSUP,
		       "cannot keep the limit 'cpus = %s': only a cgroup can divide a processor",
		       show_amount(RESOURCE_CPUS, cpus).text);
		return hint(err, "give a whole number, as in '--cpus %" PRIu64 "'",
			    cpus / ONE_CPU ?: 1);
	}
	return 0;
}

static struct short_text show_limit(const struct limiter *limiter, enum resource resource)
{
	return show_amount(resource, limiter->limits.of[resource]);
}

static void announce_pause(const struct limiter *limiter, const struct alarm *alarm)
{
	const char *name = limiter->session->name;

	if (alarm->kind == RESOURCE_DISK)
		say("paused '%s': it has %s on disk, and its limit is %s", name,
		    show_size(alarm->amount).text, show_limit(limiter, RESOURCE_DISK).text);
	else
		say("paused '%s': a disk that it writes to is nearly full, with %s left", name,
		    show_size(alarm->amount).text);
	say_hint("it goes on once there is room; 'session exec %s sh' lets you delete files, "
		 "and 'session stop %s' ends it with its work kept",
		 name, name);
}

static void note_alarm(struct limiter *limiter, const struct alarm *alarm)
{
	limiter->raised[alarm->kind] = true;
	limiter->alarms[alarm->kind] = *alarm;
}

static void hear(const struct alarm *alarm, void *context)
{
	struct limiter *limiter = context;

	note_alarm(limiter, alarm);
	if (alarm_pauses(alarm) && !limiter->paused) {
		announce_pause(limiter, alarm);
		limiter->paused = true;
	}
	if (alarm->kind == ALARM_RESUMED) {
		say("there is room again, and '%s' goes on", limiter->session->name);
		limiter->paused = false;
	}
}

/* Sets `*log`, to -1 if the user wants none. */
static int open_command_log(const struct session *session, bool wanted, int *log)
{
	AUTO_FD int fd = command_log_open(session->dir);

	if (fd < 0)
		return fd;
	if (wanted)
		*log = take_fd(&fd);
	else
		command_log_add(fd, &(struct command_entry){ .outcome = COMMAND_UNWATCHED });
	return 0;
}

int limiter_watch(struct limiter *limiter, int channel, const struct session *session,
		  const struct settings *settings, struct error *err)
{
	uint64_t disk = limiter->limits.of[RESOURCE_DISK];
	AUTO_FD int usage = local_listen(session->dir, USAGE_SOCKET), commands = -1;
	struct watch_plan plan = { 0 };
	int r;

	if (usage < 0)
		return fail(err, -usage, "cannot make the usage socket of '%s'", session->name);
	r = open_command_log(session, settings->command_log, &commands);
	if (r < 0)
		return fail(err, -r, "cannot open the command log of '%s'", session->name);
	plan.commands = commands;
	plan.usage = usage;
	memcpy(plan.events, limiter->events, sizeof(plan.events));
	plan.default_pids = default_pids();
	plan.disk_used = disk ? usage_of_disk(session) : 0;
	r = watch_begin(channel, &plan, err);
	if (r < 0)
		return r;
	limiter->listener = (struct alarm_listener){ r, hear, limiter };
	limiter->session = session;
	limiter->earlier_kills = count_kernel_kills();
	r = disk ? disk_meter_start(session, disk, plan.disk_used, limiter->listener.link, err) : 0;
	if (r < 0)
		return r;
	limiter->disk_meter = r;
	return 0;
}

/* "'node' was killed at 2.1 GB". A cgroup does not say whom it has killed. */
static char *describe_kill(const struct alarm *alarm)
{
	if (!*alarm->victim)
		return xstrdup("a process was killed");
	return format("'%s' was killed at %s", quote(alarm->victim), show_size(alarm->amount).text);
}

static void report(const struct limiter *limiter, const struct alarm *alarm)
{
	const char *name = limiter->session->name;
	AUTO_FREE char *killed = describe_kill(alarm);

	if (alarm->kind == RESOURCE_MEMORY)
		say("'%s' hit its limit 'memory = %s', and %s", name,
		    show_limit(limiter, RESOURCE_MEMORY).text, killed);
	else if (alarm->kind < RESOURCE_COUNT)
		say("'%s' hit its limit '%s = %s'", name, resource_name(alarm->kind),
		    show_limit(limiter, alarm->kind).text);
	else if (alarm->kind == ALARM_MEMORY_LOW)
		say("the machine ran out of memory, and in '%s' %s", name, killed);
	else if (alarm->kind == ALARM_FORK_BOMB)
		say("'%s' had %" PRIu64 " processes and threads, and the runaways were killed; "
		    "the limit 'pids' allows more",
		    name, alarm->amount);
	else if (alarm->kind == ALARM_DISK_LOW)
		say("'%s' was paused, since a disk was nearly full", name);
}

/* What happened too late for the watchdog, or killed it. */
static void add_last_alarms(struct limiter *limiter, int status)
{
	uint64_t disk = limiter->limits.of[RESOURCE_DISK];
	int kind = limiter->events[RESOURCE_MEMORY] < 0 ? ALARM_MEMORY_LOW : RESOURCE_MEMORY;
	const bool *raised = limiter->raised;

	for (struct alarm alarm; watch_receive(limiter->listener.link, &alarm) == 0;)
		note_alarm(limiter, &alarm);
	if (status == 128 + SIGKILL && !raised[RESOURCE_MEMORY] && !raised[ALARM_MEMORY_LOW] &&
	    count_kernel_kills() > limiter->earlier_kills)
		note_alarm(limiter, &(struct alarm){ .kind = kind });
	if (disk && !raised[RESOURCE_DISK] && disk_meter_read(limiter->session) > disk)
		note_alarm(limiter, &(struct alarm){ .kind = RESOURCE_DISK });
}

void limiter_end(struct limiter *limiter, int status)
{
	if (limiter->disk_meter) {
		kill(limiter->disk_meter, SIGKILL);
		process_wait(take(&limiter->disk_meter));
	}
	if (limiter->listener.link >= 0) {
		add_last_alarms(limiter, status);
		unlinkat(limiter->session->dir, USAGE_SOCKET, 0);
	}
	for (size_t kind = 0; kind < ALARM_COUNT; kind++)
		if (take(&limiter->raised[kind]))
			report(limiter, &limiter->alarms[kind]);
	scope_close_events(limiter->events);
	close_fd(&limiter->listener.link);
}
