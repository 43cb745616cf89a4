/* Making namespaces without privilege, and saying why when the system forbids it. */
#pragma once

#include "session/util/error.h"

#include <sys/types.h>

struct identity {
	uid_t uid;
	gid_t gid;
};

/* fork(), but the child is the first process of new user and pid namespaces. */
pid_t namespaces_fork(struct error *err);
/* In that child: maps its ids to `user`, the ids that it had outside. It has every capability. */
int namespaces_map(struct identity user, struct error *err);
/* The same, but it is `inside` to itself. */
int namespaces_map_as(struct identity inside, struct identity user, struct error *err);
/* unshare(), after which no mount made here shows elsewhere, nor the reverse. */
int namespaces_enter(int flags, struct error *err);
