/*
 * Showing a session's files to programs on the host. The visitor gets a mount namespace that is
 * the host's but for these mounts, so to any other process `place` stays an ordinary directory.
 */
#pragma once

#include "session/sandbox/rootfs.h"

struct host_view_plan {
	const char *project; /* its path on the host */
	const char *place;   /* a directory on the host */
	/* Applied after the above are in place. They must put a view of the base at `base`. */
	const struct mounts *mounts;
	const char *base;
};

struct host_view {
	struct rootfs rootfs;
	int tree, twin, base;
	uint64_t tree_id;
};

/*
 * Moves this process, which has no other threads, to where the session's project is at `place`,
 * and also covers the real one. No symlink in it is followed. The sandbox lasts while `channel`
 * is open, unless it is stopped.
 */
int host_view_begin(struct host_view *host_view, int channel, const struct host_view_plan *plan,
		    struct error *err);
/* Shows `path` read-only as the base has it, or else empty, until the agent removes it. */
int host_view_cover(struct host_view *host_view, const char *path, struct error *err);
/* Makes it all read-only. Fails while a file is open for writing. */
int host_view_seal(const struct host_view *host_view);
