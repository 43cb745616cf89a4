#include "session/fs/racy.h"

#include "session/util/units.h"

#include <sys/param.h>

/* The kernel stamps files from its coarse clock, and some filesystems round down to 2 seconds. */
int64_t ctime_racy_for(int64_t ctime)
{
	int64_t step = ctime % NANOSECONDS ? 1 : 2 * NANOSECONDS;
	int64_t now = clock_now(CLOCK_REALTIME_COARSE);

	if (ctime <= now - step || ctime > now + NANOSECONDS / 10)
		return 0;
	return ctime + step - now;
}

void ctime_outwait(int64_t ctime)
{
	for (int64_t left; (left = ctime_racy_for(ctime));) {
		struct timespec pause = from_nanoseconds(MAX(left, NANOSECONDS / 2000));

		nanosleep(&pause, NULL);
	}
}

void ctime_outwait_for(int64_t ctime, int64_t age)
{
	int64_t left = MIN(ctime + age - clock_now(CLOCK_REALTIME), age);
	struct timespec pause = from_nanoseconds(MAX(left, 0));

	nanosleep(&pause, NULL);
}
