/* A file that changed a moment ago can change again and keep its times. Git calls that racy. */
#pragma once

#include <stdint.h>

/* For how many more nanoseconds a change could leave this ctime as it is. */
int64_t ctime_racy_for(int64_t ctime);
/* Sleeps that long. What is read afterwards cannot change without the times showing it. */
void ctime_outwait(int64_t ctime);
/* Sleeps until the ctime is `age` nanoseconds old, and never for longer than that. */
void ctime_outwait_for(int64_t ctime, int64_t age);
