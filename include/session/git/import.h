/* Putting objects into a repository. Nothing refers to them yet, so nothing need be taken back. */
#pragma once

#include "session/git/command.h"

/* Checks every object of a pack as `git fsck` would, and adds it to git's scratch objects. */
int quarantine_pack(const struct git *git, int pack, struct error *err);
/*
 * Packs the objects of a range into `scratch`, a directory on the host, and then puts the pack
 * durably into `common_dir`. Fails if an object that the range needs is nowhere.
 */
int import_range(const struct git *git, const struct buffer *range, const char *scratch,
		 int common_dir, struct error *err);
/*
 * Adds a file of the session's "lfs/objects" to that of `common_dir`, unless it is there or is not
 * named as an object is. Fails if it is not what its name says.
 */
int import_lfs_object(const struct version *file, int common_dir, struct error *err);
/* Removes what a killed import has left. */
void import_clean(const char *common_dir);
