/*
 * Building a root filesystem from a list of mounts. The caller needs CAP_SYS_ADMIN over its mount
 * namespace. Call rootfs_begin(), then rootfs_apply() for each list, then rootfs_enter().
 */
#pragma once

#include "session/sandbox/mount-calls.h"
#include "session/sandbox/mounts.h"

#define MOUNT_INERT (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV)
#define MOUNT_SEALED (MOUNT_INERT | MOUNT_ATTR_RDONLY)

/* A mount whose content an agent chose. */
struct untrusted {
	uint64_t id;
	bool disposable;
};

/* A directory of the host in the staging area, of which parts are bound into the sandbox. */
struct shown {
	char *path;
	int dir;
};

struct rootfs {
	int root;
	int staging;   /* a tmpfs that holds the root, and every generated file and directory */
	uint64_t size; /* of `staging`, in bytes; set it first, or leave 0 for the default */
	int empty;     /* an empty directory */
	int added;     /* stands for "/", and is shown over the host's read-only directories */
	unsigned int staged; /* how many entries `staging` has; they are named by number */
	struct strings host_mountpoints; /* where the host has mounts */
	LIST(struct shown) shown;
	LIST(struct untrusted) untrusted;
	LIST(int) unsealed; /* mounts that turn read-only when all mount points are made */
};

/* Starts an empty root. Until rootfs_enter(), absolute paths are still the host's. */
int rootfs_begin(struct rootfs *rootfs, struct error *err);
/* The same, but mounts go onto the root that the caller has. */
int rootfs_adopt(struct rootfs *rootfs, struct error *err);
/* In the order of the list. */
int rootfs_apply(struct rootfs *rootfs, const struct mounts *mounts, struct error *err);
/* Makes it the root, and detaches the host's. The caller closes all descriptors afterwards. */
int rootfs_enter(struct rootfs *rootfs, struct error *err);

/* The rest is shared by the files in src/sandbox/mount. Each returns -errno on failure. */

/*
 * Opens `path` below the root, to mount on it. If `type` is S_IFDIR or S_IFREG, a missing path is
 * created with that type. If `type` is 0, the path must exist. A symlink that an agent may have
 * made is never followed.
 */
int mountpoint_open(const struct rootfs *rootfs, const char *path, mode_t type);
/* Puts a detached mount at what mountpoint_open() would return. */
int mountpoint_attach(const struct rootfs *rootfs, int detached, const char *path, mode_t type);
int mount_id(int fd, uint64_t *id);
/* Notes that the mount which `fd` is on holds an agent's files. */
int mount_distrust(struct rootfs *rootfs, int fd, bool disposable);
bool mount_is_disposable(const struct rootfs *rootfs, int fd);

int list_mountpoints(struct strings *mountpoints);
/* The same, through `proc`, for a process that the /proc of its mount namespace does not show. */
int read_mountpoints(int proc, struct strings *mountpoints);
bool has_mount_below(const struct strings *mountpoints, const char *path);
/* The highest directory at or above a real path that a single overlay can show. */
ALLOCATOR char *widest_layer(const struct rootfs *rootfs, const char *path);
/*
 * Shows the host's directory `source`, whose real path is `path`, on `mountpoint`, an empty
 * directory in the staging area. No socket or FIFO in it leads to the host.
 */
int show_directory(const struct rootfs *rootfs, int source, const char *path, int mountpoint);

/* Mounts a new filesystem on the directory `mountpoint`, with MS_NOSUID and `flags`. */
int mount_filesystem(int mountpoint, const char *type, unsigned long flags, const char *options);
/* Mounts the overlay for a MOUNT_TREE or MOUNT_VIEW. `empty` is an empty directory. */
int mount_overlay(int mountpoint, const struct mount *mount, int empty);
/* A detached copy of the mounts at and below `path`, with MOUNT_ATTR_* `attributes` added. */
int mount_clone(int dir, const char *path, uint64_t attributes);
int mount_attach(int detached, int mountpoint);
