/* A cgroup from the systemd user manager, which calls it a scope. It ends with its last process. */
#pragma once

#include "session/config/limits.h"

#include <sys/types.h>

/* Whether one of the limits is for a cgroup. */
bool scope_is_wanted(const struct limits *limits);

/*
 * Moves a process into a new scope with the limits on memory, processors and processes. For each
 * limit that the kernel then has, opens the file of its events; the manager may lack a controller.
 * Leaves the other descriptors alone. -ENOENT if the user has no manager.
 */
int scope_enter(pid_t pid, const struct limits *limits, int events[static RESOURCE_COUNT],
		struct error *err);
void scope_close_events(int events[static RESOURCE_COUNT]);
