/* Copying single entries, and whole layers. Each call returns -errno on failure. */
#pragma once

#include "session/fs/version.h"

/* version_copy(), which also keeps the mtime. */
int entry_copy(const struct version *version, int dir, const char *name);

/* Puts a file with mode 0644 in the place of whatever an agent may have left under that name. */
int entry_replace(int dir, const char *name, const struct buffer *content);

/*
 * Overlayfs refuses to copy up a file whose owner has no id in the user namespace that mounted it,
 * which is true of all root's files. Such a file can still be replaced.
 */
bool entry_is_foreign(int dir, const char *name);
/* Replaces such a file or symlink with a copy that is ours. Leaves any other entry alone. */
int entry_adopt(int dir, const char *name);

/*
 * Fills the empty directory `to` with what `from` holds, whiteouts and extended attributes too, so
 * that it hides the same files of whatever lies below it. Sockets and FIFOs are left out.
 */
int entries_duplicate(int from, int to);
