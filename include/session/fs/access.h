/*
 * The fs module reads and writes directory trees that an agent may have written. This header has
 * the basic calls. version.h and view.h build on it to read layers, and freeze.h to write them.
 *
 * Open the top of a tree once, and pass that descriptor and a relative path to each call. The path
 * may be of any length. It is never resolved through a symlink, and never leaves the tree. Every
 * call returns -errno on failure.
 *
 * An agent can leave files with mode 000. If the user owns such a file, these calls still open it.
 */
#pragma once

#include "session/util/io.h"
#include "session/util/list.h"

#include <sys/stat.h>

/* Deeper trees are refused, though they can always be removed. */
#define TREE_MAX_DEPTH 1000

/* "" is `dir` itself. Never blocks, even on a FIFO. O_CREAT makes mode 0600. */
int tree_open(int dir, const char *path, int flags);
/* Opens the directory that holds `path`, as O_PATH. */
int tree_open_parent(int dir, const char *path);
/* Opens a regular file for reading; -EINVAL for anything else. */
int tree_open_file(int dir, const char *path);
/* The same, with its status. */
int tree_open_regular(int dir, const char *path, struct stat *st);
/* Appends a regular file's content; -EFBIG past `limit`. */
int tree_read(int dir, const char *path, size_t limit, struct buffer *out);
int tree_stat(int dir, const char *path, struct stat *st);
int tree_readlink(int dir, const char *path, struct buffer *target);
/* Appends the names in an open directory, in no order. */
int tree_list(int dir, struct strings *names);
int tree_list_path(int dir, const char *path, struct strings *names);
/* A directory that does not exist counts as empty. */
bool tree_is_empty(int dir, const char *path);
/* Whether an error from the above only means that no such entry is there. */
bool tree_absent(int result);

/* These take a single name, not a path. */
int tree_mkdir(int dir, const char *name, mode_t mode);
int tree_symlink(const char *target, int dir, const char *name);
int tree_whiteout(int dir, const char *name);
int tree_link(int from_dir, const char *from, int to_dir, const char *to);
int tree_rename(int from_dir, const char *from, int to_dir, const char *to, unsigned int flags);
int tree_unlink(int dir, const char *name, int flags);
int tree_chmod(int dir, const char *name, mode_t mode);
int tree_set_mtime(int dir, const char *name, int64_t mtime);

/* Removes `name` and all below it, at any depth. What is not there is no error. */
int tree_remove(int dir, const char *name);
/* Adds the disk space below `name` that no other link shares. */
int tree_usage(int dir, const char *name, uint64_t *bytes);
/* Whether that is more than `limit`. Reads no further than it takes to tell. */
bool tree_exceeds(int dir, const char *name, uint64_t limit);
