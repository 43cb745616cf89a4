/* A sandbox's filesystem, as a list of operations. Making the list mounts nothing. */
#pragma once

#include "session/store/session.h"

enum mount_kind {
	/* Binds of the host's `source`, which may be a file, and may lead through symlinks. */
	MOUNT_READ_ONLY, /* of a directory: the sockets and FIFOs in it lead nowhere */
	MOUNT_WRITABLE,
	MOUNT_DEVICE,

	MOUNT_HIDE,    /* covers what is there, if anything, with an empty file or directory */
	MOUNT_PINNED,  /* makes what is there, even a symlink, read-only and unremovable */
	MOUNT_TMPFS,   /* an empty, writable directory */
	MOUNT_FILE,    /* a read-only file, whose text is `source` */
	MOUNT_SYMLINK, /* to `source` */
	MOUNT_TREE,    /* `layers`, with writes going to the first */
	MOUNT_VIEW,    /* the path `source` within `layers`, read-only */
	MOUNT_PROC,
	MOUNT_PTYS,
	MOUNT_PRELOAD, /* /etc/ld.so.preload, and the library that it names */
};

struct mount {
	enum mount_kind kind;
	char *target; /* absolute; missing directories are made */
	char *source;
	char *reason;	       /* a phrase for people */
	bool optional;	       /* left out without a source; a file or symlink, without room */
	bool disposable;       /* of a tree: what stands in a mount point's way is moved aside */
	struct strings layers; /* directories on the host, the top one first */
	char *work;	       /* of a tree: the overlay's work directory */
	int prepared;	       /* of a bind: a detached mount to use for its source, or -1 */
};

/* Applied in order of depth, and where targets are equal, the last one wins. */
struct mounts {
	LIST_OF(struct mount);
};

/*
 * Copies the strings. A NULL `source` is `target` for a bind, and otherwise "". The result lasts
 * until the next addition.
 */
struct mount *mounts_add(struct mounts *mounts, enum mount_kind kind, const char *target,
			 const char *source, const char *reason);
/* `path` is "" for the whole stack. No symlink in the stack is followed. */
struct mount *mounts_add_view(struct mounts *mounts, const struct project *project,
			      const struct stack *stack, const char *path, const char *target,
			      const char *reason);
/* Every tree of the session, writable. */
void mounts_add_trees(struct mounts *mounts, const struct session *session);
/* What every sandbox has without asking: /usr, a curated /etc, /dev, /proc, /tmp and so on. */
void mounts_add_system(struct mounts *mounts);
void mounts_sort(struct mounts *mounts);
void mounts_release(struct mounts *mounts);

/* "read-only", "hidden" and so on. */
const char *mount_kind_name(enum mount_kind kind);
bool mount_is_bind(const struct mount *mount);

void mounts_write(const struct mounts *mounts, struct buffer *out);
/* Reads the fields of a row with the key "mount". */
void mounts_read(struct mounts *mounts, struct record *record);

/* Whether a path on the host is in one of the directories that every sandbox shows whole. */
bool path_is_system(const char *path);
/*
 * The scratch directory, such as /tmp, that holds `path`, or NULL. Its content ends with the run.
 */
const char *scratch_dir_of(const char *path);
