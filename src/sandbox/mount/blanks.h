/*
 * A mount holds a file in place only in its own namespace. From a nested one that has dropped the
 * mount, the agent can rename the file under a mask, and read the copy in the next run. So in a
 * tree that shows the host's files, one more layer has an empty file wherever one is masked.
 * Directories need none, since those of a lower layer cannot be renamed.
 */
#pragma once

#include "session/sandbox/mounts.h"

/* Appends the paths, relative to `tree`, of its lower layers' files that one of `mounts` covers. */
void blanks_find(const struct mount *tree, const struct mounts *mounts, struct strings *paths);
/* Makes those files in the empty directory `layer`. */
int blanks_make(int layer, const struct strings *paths);
/* Appends the tree's layers, with `layer` below the first. It must stay open until they are
 * mounted. */
void blanks_insert(const struct mount *tree, int layer, struct strings *layers);
