/* What patch_write() needs of git's own encodings: object names, and binary literals. */
#pragma once

#include "session/merge/patch.h"

#define WRITER_FLUSH_SIZE (64 << 10)

struct object_name {
	char hex[65];
};

/* All zeroes for an absent file. */
struct object_name name_text(const struct version *version, const struct buffer *text, bool sha256);
/* Writes the index line and both literals, in constant memory. */
int patch_write_binary(struct patch_writer *writer, const struct patch *patch, struct error *err);
void patch_write_index(struct patch_writer *writer, const struct patch *patch, const char *old,
		       const char *new);
