/* Git's encoding of binary files, for patch_write(). */
#pragma once

#include "session/diff/patch.h"

/* Writes the index line and both literals, in constant memory. */
int patch_write_binary(struct patch_writer *writer, const struct patch *patch, struct error *err);
void patch_write_index(struct patch_writer *writer, const struct patch *patch,
		       const struct oid *old, const struct oid *new);
