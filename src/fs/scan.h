/* The stat walk of a freeze: what a directory holds now, and what of that is frozen already. */
#pragma once

#include "session/fs/freeze.h"

/*
 * Fills freeze->new. Listings that are as the old manifest has them borrow from it, and files
 * that need a new copy have no frozen_inode.
 */
int scan_source(struct freeze *freeze, struct error *err);

/* Takes an entry's type, size, times and inode from `st`. */
void entry_set_status(struct manifest_entry *entry, const struct stat *st);
bool entry_has_status(const struct manifest_entry *entry, const struct stat *st);
/* Gives a frozen file or directory the entry's permissions and mtime. */
int entry_stamp(const struct manifest_entry *entry, int fd);
/* Omits an entry without a word to the user. The next scan takes it for a new one. */
void entry_forget(struct manifest_entry *entry);
bool entry_awaits_copy(const struct manifest_entry *entry);
/* Whether an entry of `old` is in the old base, and must not be in the new one. */
bool entry_was_removed(const struct listing *listing, const struct listing *old,
		       const struct manifest_entry *entry);
