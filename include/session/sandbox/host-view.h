/*
 * Showing an overlay in the place of the project to a program on the host, such as an editor. The
 * program gets a copy of the host's mount namespace with the overlay mounted in it. Other processes
 * see no change, and neither does the caller, but between host_view_enter() and host_view_leave().
 */
#pragma once

#include "session/sandbox/rootfs.h"

struct host_view_plan {
	const struct mount *overlay; /* a MOUNT_TREE, whose target is the project */
	const char *place;	     /* a directory on the host, at which it is mounted too */
	const struct mounts *mounts; /* applied afterwards */
};

struct host_view {
	struct rootfs rootfs;
	int tree;	  /* the overlay, mounted at `place` */
	int twin;	  /* the same, mounted over the real project */
	int ours, theirs; /* mount namespaces */
};

/* Moves this process, which must have no other threads, into a new user namespace for good. */
int host_view_begin(struct host_view *host_view, const struct host_view_plan *plan,
		    struct error *err);
/* Both change the current directory to "/". */
int host_view_enter(const struct host_view *host_view);
int host_view_leave(const struct host_view *host_view);

/* Makes a file of the host read-only for the program. */
int host_view_protect(const struct host_view *host_view, const char *path);
/* Mounts another MOUNT_TREE for the caller alone. It is unmounted when the result is closed. */
int host_view_open_tree(const struct host_view *host_view, const struct mount *overlay);
/* Makes the overlay read-only. Fails while a file is open for writing. */
int host_view_seal(const struct host_view *host_view);
