/*
 * Making /usr, /etc, /var and their like writable in a sandbox that is running, for `sudo`.
 *
 * Each becomes an overlay. From the bottom up, its layers are the host's own directory (for /usr
 * and /opt only), the system base, and the session's tree of the kind TREE_SYSTEM.
 *
 * The system base is built once for all sessions. For /usr it has the directories and no files: an
 * overlay shows a directory with the owner that it has in the top layer, so that makes them ours.
 * For /etc and /var it has what every sandbox shows, and what the host's packages shipped.
 *
 * Call writable_system_check(), system_base_open() and then writable_system_mount().
 */
#pragma once

#include "session/sandbox/mounts.h"

/* The name of the session's tree. Each of its layers stands for "/". */
#define SYSTEM_TREE "system"
/* In such a layer: the host's list of packages that the session's own began from. */
#define SYSTEM_HOST_STATUS "host-status"

/* Refuses, in words that are meant for an agent too, if this host cannot have a writable system. */
int writable_system_check(struct error *err);

/* Appends the top directories that become writable without showing the host's, such as /var. */
void writable_system_list_own(struct strings *dirs);

struct system_base {
	char *path;
	int dir; /* locked, so that the base is not removed */
};

#define SYSTEM_BASE_INIT ((struct system_base){ .dir = -1 })

/*
 * Builds the base unless the store has one of the host as it is now. Those that nobody uses then go
 * to the project's garbage.
 */
int system_base_open(struct system_base *base, const struct project *project, struct error *err);
void system_base_release(struct system_base *base);
/*
 * Deletes the bases that no run uses and that were last opened before `idle_since`, in seconds.
 * Adds their size to `freed`, unless that is NULL.
 */
int system_bases_remove_idle(const struct store *store, int64_t idle_since, uint64_t *freed,
			     struct error *err);

/*
 * Mounts the overlays in the session's running sandbox. What was mounted below them, masks above
 * all, is there at every moment. If the host's packages have changed since the last time, the
 * session's list of packages is brought up to date first.
 *
 * Call it once in a run, under the project lock, in a process that has no other threads and will
 * only exit afterwards: it is left in the sandbox's namespaces.
 */
int writable_system_mount(const struct system_base *base, const struct session *session,
			  struct error *err);

/*
 * How many files and empty directories the layers of a system's tree add, change or delete. What
 * writable_system_mount() wrote there does not count.
 */
size_t writable_system_count_changes(const struct view *layers);
