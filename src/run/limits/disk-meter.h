/* A process that measures a session on disk for the limit 'disk'. Init cannot see the store. */
#pragma once

#include "session/store/session.h"

/* Measures the session by its newest record, since `sudo` adds a tree during a run. */
uint64_t disk_meter_read(const struct session *session);

/* Returns its id. It tells the watchdog on `link` each new size, and dies with the caller. */
pid_t disk_meter_start(const struct session *session, uint64_t limit, uint64_t used, int link,
		       struct error *err);
