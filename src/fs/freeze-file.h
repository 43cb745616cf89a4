/* Freezing files that a program may be writing. The base gets each one whole, or not at all. */
#pragma once

#include "session/fs/freeze.h"

/*
 * Copies or links a file or symlink from one directory to the other, and completes its entry. One
 * that is gone, unreadable or never holds still is no error: its entry becomes ENTRY_OMITTED.
 */
int freeze_file(const struct freeze *freeze, int from, int to, const char *name,
		struct manifest_entry *entry);

/*
 * A SQLite database is whole only with the journal or log that it had at the same moment. Once a
 * directory's files are frozen, this makes that true of each database there, or omits it.
 */
int freeze_databases(const struct freeze *freeze, int from, int to, struct listing *listing);
