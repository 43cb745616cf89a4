/*
 * The user and group that a process under `sudo` believes it has.
 *
 * They are kept in two resource limits that Linux has ignored since 2.4. So the kernel passes them
 * on at fork() and exec() as it would real ids, and the tracer of one `sudo` can read those of
 * another's process, as a server must for its clients.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum id_kind {
	ID_USER,
	ID_GROUP,
};

/* There is no room for a third id, so a saved id that is not root's becomes the effective one. */
struct ids {
	uint32_t real, effective, saved;
};

/* Returns false, and sets root's, if the process has none. A `pid` of 0 is this process. */
bool ids_get(pid_t pid, enum id_kind kind, struct ids *ids);
/* -EINVAL for a real id of 32 bits. */
int ids_set(pid_t pid, enum id_kind kind, struct ids ids);
