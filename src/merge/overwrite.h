#pragma once

/* Telling an edit of a file from a write that leaves nothing of it. */

#include "session/fs/version.h"

/* 1 if less than a quarter of `old` is still in `new`, else 0, or -errno. Both have content. */
int is_overwritten(const struct version *old, const struct version *new);
