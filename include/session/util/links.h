#pragma once

/* Following the symlinks of a path on the host, one step at a time. */

#include "session/util/list.h"

/*
 * Appends each entry that the kernel would pass to open the absolute `path`: directories, symlinks,
 * and last the place where it ends. None has a symlink above it. What does not exist is taken as
 * it is written, since it may be made later.
 */
void links_trace(const char *path, struct strings *steps);

/* Whether one of those steps lies below the real directory `dir`, or the last is `dir` itself. */
bool links_enter(const char *path, const char *dir);
