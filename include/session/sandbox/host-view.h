/*
 * Showing a session's files to a program on the host, such as an editor. The program gets a copy of
 * the host's mount namespace with the session's project mounted in it. Other processes see no
 * change.
 *
 * Call host_view_begin(), then host_view_cover() for each file to hide, then start the program.
 */
#pragma once

#include "session/sandbox/rootfs.h"

struct host_view_plan {
	const char *project; /* its path on the host */
	const char *place;   /* a directory on the host */
	/* Applied once the project is mounted. They must put a view of the base at `base`. */
	const struct mounts *mounts;
	const char *base;
};

struct host_view {
	struct rootfs rootfs;
	int tree; /* the session's project, mounted at `place` */
	int twin; /* the same, mounted over the real project */
	int base;
	uint64_t tree_id;
};

/*
 * Moves this process, which must have no other threads, into a mount namespace where the session's
 * project is mounted both at `place` and over the real project. Symlinks in it are not followed.
 * The sandbox keeps running while `channel` is open, unless it is stopped.
 */
int host_view_begin(struct host_view *host_view, int channel, const struct host_view_plan *plan,
		    struct error *err);
/* Shows `path` read-only as the base has it, or else empty, until the agent removes it. */
int host_view_cover(struct host_view *host_view, const char *path, struct error *err);
/* Makes it all read-only. Fails while a file is open for writing. */
int host_view_seal(const struct host_view *host_view);
