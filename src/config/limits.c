#include "session/config/limits.h"

#include "session/util/io.h"
#include "session/util/quote.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

/* Below these, not even the sandbox's own processes and files fit. */
#define LEAST_MEMORY (32 << 20)
#define LEAST_DISK (1 << 20)

#define MOST_CPUS 8192
#define MOST_PIDS 4000000
#define MOST_PIDS_BY_DEFAULT 32768

static bool lifts_limit(void *field, const char *text)
{
	*(uint64_t *)field = 0;
	return strcasecmp(text, "none") == 0;
}

static int parse_bytes(uint64_t *bytes, const char *text, uint64_t least, struct error *err)
{
	if (lifts_limit(bytes, text))
		return 0;
	if (parse_size(text, bytes) < 0 || *bytes > INT64_MAX)
		return refuse(err, EINVAL, "'%s' is not a size such as '4G', or 'none'",
			      quote(text));
	if (*bytes < least)
		return refuse(err, ERANGE, "'%s' is less than %s, which any session needs",
			      quote(text), show_size(least).text);
	return 0;
}

static int parse_memory(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	return parse_bytes(field, text, LEAST_MEMORY, err);
}

static int parse_disk(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	return parse_bytes(field, text, LEAST_DISK, err);
}

static int parse_cpus(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	char *end;
	double cpus = strtod(text, &end);

	if (lifts_limit(field, text))
		return 0;
	if (*end || text[strspn(text, "0123456789.")] || cpus < 0.01 || cpus > MOST_CPUS)
		return refuse(err, EINVAL, "'%s' is not a number from 0.01 to %d, or 'none'",
			      quote(text), MOST_CPUS);
	*(uint64_t *)field = (uint64_t)(cpus * 2 * ONE_CPU + 1) / 2;
	return 0;
}

static int parse_pids(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	uint64_t pids = strtoull(text, NULL, 10);

	if (lifts_limit(field, text))
		return 0;
	if (text[strspn(text, "0123456789")] || !pids || pids > MOST_PIDS)
		return refuse(err, EINVAL, "'%s' is not a number from 1 to %d, or 'none'",
			      quote(text), MOST_PIDS);
	*(uint64_t *)field = pids;
	return 0;
}

const struct value_type memory_limit = { .parse = parse_memory };
const struct value_type cpus_limit = { .parse = parse_cpus };
const struct value_type pids_limit = { .parse = parse_pids };
const struct value_type disk_limit = { .parse = parse_disk };

const char *resource_name(enum resource resource)
{
	static const char *const names[RESOURCE_COUNT] = { "memory", "cpus", "pids", "disk" };

	return names[resource];
}

struct short_text show_amount(enum resource resource, uint64_t amount)
{
	struct short_text shown;

	if (resource == RESOURCE_CPUS)
		snprintf(shown.text, sizeof(shown.text), "%g", (double)amount / ONE_CPU);
	else if (resource == RESOURCE_PIDS)
		snprintf(shown.text, sizeof(shown.text), "%" PRIu64, amount);
	else
		shown = show_size(amount);
	return shown;
}

/* UINT64_MAX if the file is missing, or says "max". */
static uint64_t read_maximum(const char *path)
{
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, path, 32, &text);
	return strtoull(buffer_text(&text), NULL, 10) ?: UINT64_MAX;
}

/* An eighth of the machine's, since systemd gives a terminal with all that runs in it 15%. */
uint64_t default_pids(void)
{
	uint64_t ids = read_maximum("/proc/sys/kernel/pid_max");
	uint64_t threads = read_maximum("/proc/sys/kernel/threads-max");
	uint64_t container = read_maximum("/sys/fs/cgroup/pids.max");
	struct rlimit user = { RLIM_INFINITY, RLIM_INFINITY };
	uint64_t share;

	getrlimit(RLIMIT_NPROC, &user);
	share = MIN(MIN(ids, threads) / 8, MIN(container, user.rlim_cur) / 2);
	return MIN(share, MOST_PIDS_BY_DEFAULT);
}

bool limit_tightens(const struct limits *limits, enum resource resource, uint64_t amount)
{
	uint64_t now = limits->of[resource];

	if (!now && resource == RESOURCE_PIDS)
		now = default_pids();
	return amount && (!now || amount <= now);
}
