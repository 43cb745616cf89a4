#include "sandbox/sudo/ids.h"

#include "session/util/error.h"

#include <sys/resource.h>

static const int resources[] = { [ID_USER] = RLIMIT_LOCKS, [ID_GROUP] = RLIMIT_RSS };

/* Counting down from here leaves a limit that is larger than any that a user would set. */
#define ROOT (RLIM_INFINITY - 1)
#define GAVE_UP_ROOT ((uint64_t)1 << 63)

bool ids_get(pid_t pid, enum id_kind kind, struct ids *ids)
{
	struct rlimit limit;
	bool found = prlimit(pid, resources[kind], NULL, &limit) == 0 && limit.rlim_cur <= ROOT &&
		     limit.rlim_cur > UINT32_MAX;
	uint64_t both = found ? ROOT - limit.rlim_cur : 0;

	*ids = (struct ids){ (both & ~GAVE_UP_ROOT) >> 32, (uint32_t)both };
	ids->saved = both & GAVE_UP_ROOT ? ids->effective : 0;
	return found;
}

int ids_set(pid_t pid, enum id_kind kind, struct ids ids)
{
	uint64_t both = (uint64_t)ids.real << 32 | ids.effective;
	struct rlimit limit = { ROOT - (both | (ids.saved ? GAVE_UP_ROOT : 0)), RLIM_INFINITY };

	if (both & GAVE_UP_ROOT)
		return -EINVAL;
	return or_errno(prlimit(pid, resources[kind], &limit, NULL));
}
