/* What the files of the writable system share. */
#pragma once

#include "session/sandbox/writable-system.h"

/* Which overlays a writable system has on this host. All paths are absolute. */
struct system_layout {
	struct strings over_host; /* the host's own directory is the bottom layer */
	/*
	 * A directory with a mount below it cannot be a layer. The base has copies of its files,
	 * and each of its directories has an overlay of its own.
	 */
	struct strings split;
	struct strings copied;	    /* see writable_system_list_own() */
	struct strings mountpoints; /* the host's, sorted */
	/* Those of mounts_add_system() that the base has a copy of. */
	struct mounts settings;
};

int system_layout_load(struct system_layout *layout, const struct store *store, struct error *err);
void system_layout_release(struct system_layout *layout);

/* These fill a new base. */
int base_add_directories(int base, const struct system_layout *layout, struct error *err);
int base_add_settings(int base, const struct system_layout *layout, struct error *err);

/*
 * Brings the session's lists of accounts and of packages up to date with the host's. `root` has the
 * overlays mounted below it, and `layers` is the session's tree.
 */
int system_refresh(int root, const struct view *layers, int base, struct error *err);

/* Before `mounts` are made, appends the paths that this may write to, but not the agent's files. */
void scaffold_find(const struct view *layers, const struct mounts *mounts, struct strings *paths);
/* Afterwards, records that what is at those paths is no change of the agent's. */
int scaffold_stamp(const struct view *layers, const struct strings *paths, struct error *err);
