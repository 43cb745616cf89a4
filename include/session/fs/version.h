/* One state of one path: what it is, and where its bytes can be read. */
#pragma once

#include "session/fs/access.h"

struct version {
	mode_t mode; /* type and permissions; 0 if nothing is there */
	int root;    /* the content is at `path` below this directory; both are borrowed */
	const char *path;
	int64_t size, mtime, ctime; /* times in nanoseconds */
	uint64_t inode;
	bool has_links;	  /* other names lead to it too */
	bool keeps_mtime; /* a commit gives the new file this mtime, and not the present time */
};

static inline bool has_content(const struct version *version)
{
	return S_ISREG(version->mode) || S_ISLNK(version->mode);
}

struct version version_of(int root, const char *path, const struct stat *st);
/* What is at `path` now. Nothing being there is no error. */
int version_find(int root, const char *path, struct version *version);

/* Appends a file's bytes or a symlink's target, and nothing for the rest; -EFBIG past `limit`. */
int version_read(const struct version *version, size_t limit, struct buffer *out);

/* Whether `live` has the type, size and mtime of `frozen`, and has not changed since `when`. */
bool version_looks_frozen(const struct version *live, const struct version *frozen, int64_t when);
/*
 * Whether a file of a frozen layer was written to after the freeze at `when`, and so is no merge
 * base. This can happen to the packages that release 0.1.0 froze as hard links to the project's
 * files.
 */
bool version_changed_since_freeze(const struct version *frozen, int64_t when);
/* 1 if type and content are equal, whatever the permissions; else 0, or -errno. */
int version_same_content(const struct version *a, const struct version *b);

/* Whether it is nothing, a file, a directory or a symlink. */
bool version_is_copyable(const struct version *version);

/*
 * Makes a new entry `name` with this type, content and mode; a directory starts empty. Files are
 * reflinked if possible, keep their holes, and need no more memory when huge.
 */
int version_copy(const struct version *version, int dir, const char *name);
/* The same for a regular file, but returns it open, and still with mode 0600. */
int version_create_file(const struct version *version, int dir, const char *name);
