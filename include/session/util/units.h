/* Sizes and times, as people write and read them. */
#pragma once

#include "session/util/memory.h"

#include <time.h>

#define NANOSECONDS INT64_C(1000000000)

/* "500", "64k", "1.5 GB", "2GiB": powers of 1024. -EINVAL or -ERANGE otherwise. */
int parse_size(const char *text, uint64_t *bytes);
/* "90", "1.5s", "10m", "2 hours", "14d". */
int parse_duration(const char *text, uint64_t *milliseconds);

struct short_text {
	char text[24];
};
struct short_text show_size(uint64_t bytes); /* "1.5 GB" */
struct short_text show_age(int64_t seconds); /* "3h" */
/* Of milliseconds since 1970: "2026-03-01 14:05:09", in local time. */
struct short_text show_time(int64_t milliseconds);

int64_t to_nanoseconds(struct timespec time);
struct timespec from_nanoseconds(int64_t nanoseconds);
int64_t clock_now(clockid_t clock);
