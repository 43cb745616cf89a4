/* Telling which additions are deleted files under a new name. */
#pragma once

#include "session/diff/changes.h"

/* Larger files, and symlinks, pair only with an exact copy. */
#define RENAME_MAX_SIZE (8 << 20)
/* So do all files once those that are left unpaired, deleted and added, are this much together. */
#define RENAME_MAX_TOTAL (256 << 20)

/*
 * Sets `renamed` and `similarity`: first for exact copies, then for files that share half their
 * content, as git measures it. Pairs only ordinary changes with ordinary ones, and held with held;
 * never empty files. The list must not grow or be reordered afterwards.
 */
int renames_find(struct changes *changes, struct error *err);
