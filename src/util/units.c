#include "session/util/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct unit {
	double factor;
	const char *names[6];
};

static const struct unit sizes[] = {
	{ 1, { "B", "", "bytes" } },	  { 0x1p10, { "KB", "k", "KiB" } },
	{ 0x1p20, { "MB", "m", "MiB" } }, { 0x1p30, { "GB", "g", "GiB" } },
	{ 0x1p40, { "TB", "t", "TiB" } }, { .factor = 0 },
};

static const struct unit durations[] = {
	{ 1, { "ms" } },
	{ 1e3, { "s", "", "sec", "second", "seconds" } },
	{ 60e3, { "m", "min", "minute", "minutes" } },
	{ 3600e3, { "h", "hour", "hours" } },
	{ 86400e3, { "d", "day", "days" } },
	{ .factor = 0 },
};

static int parse_amount(const char *text, const struct unit *units, uint64_t *amount)
{
	char *suffix;
	double number = strtod(text, &suffix);

	if (!isdigit((unsigned char)*text) || suffix != text + strspn(text, "0123456789."))
		return -EINVAL;
	suffix += strspn(suffix, " \t");
	for (const struct unit *unit = units; unit->names[0]; unit++) {
		for (const char *const *name = unit->names; *name; name++) {
			if (strcasecmp(suffix, *name) != 0)
				continue;
			if (number * unit->factor >= 0x1p62)
				return -ERANGE;
			*amount = (uint64_t)(number * unit->factor);
			return 0;
		}
	}
	return -EINVAL;
}

int parse_size(const char *text, uint64_t *bytes)
{
	return parse_amount(text, sizes, bytes);
}

int parse_duration(const char *text, uint64_t *milliseconds)
{
	return parse_amount(text, durations, milliseconds);
}

static const struct unit *largest_unit(const struct unit *unit, double amount)
{
	while (unit[1].names[0] && amount >= unit[1].factor)
		unit++;
	return unit;
}

struct short_text show_size(uint64_t bytes)
{
	const struct unit *unit = largest_unit(sizes, (double)bytes);
	double amount = (double)bytes / unit->factor;
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%.*f %s", unit != sizes && amount < 10, amount,
		 unit->names[0]);
	return out;
}

struct short_text show_age(int64_t seconds)
{
	double age = seconds > 0 ? (double)seconds * 1e3 : 0;
	const struct unit *unit = largest_unit(durations + 1, age);
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%" PRId64 "%s", (int64_t)(age / unit->factor),
		 unit->names[0]);
	return out;
}

struct short_text show_time(int64_t milliseconds)
{
	time_t seconds = milliseconds / 1000;
	struct short_text shown = { "?" };
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(shown.text, sizeof(shown.text), "%F %T", &parts);
	return shown;
}

/* Wraps rather than overflows: a file can claim any date. */
int64_t to_nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec);
}

struct timespec from_nanoseconds(int64_t nanoseconds)
{
	int64_t rest = nanoseconds % NANOSECONDS;

	return (struct timespec){ nanoseconds / NANOSECONDS - (rest < 0),
				  rest < 0 ? rest + NANOSECONDS : rest };
}

int64_t clock_now(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return to_nanoseconds(now);
}
