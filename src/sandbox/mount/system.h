/* The parts of mounts_add_system(), and the one that needs to know the session. */
#pragma once

#include "session/sandbox/mounts.h"

/* Whether we are the user who owns the system's files, even without a capability. */
bool system_is_ours(void);

void system_add_etc(struct mounts *mounts);
/* The part of that which is /etc/passwd and /etc/group. */
void system_add_users(struct mounts *mounts);
/* Whether that path of /etc holds what an administrator imposes on agents. */
bool system_is_policy(const char *path);
/* /etc/hosts and its like. */
void system_add_resolver(struct mounts *mounts, const char *hostname, bool host_network);
/* Shows the host's `path` read-only if it exists: a symlink within the system stays a symlink. */
void system_add_path(struct mounts *mounts, const char *path, const char *reason);
