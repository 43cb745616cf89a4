/* How alike two files are, as git measures it: by the bytes in the chunks that they share. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/list.h"

/* A line, or 64 bytes of a longer one, and all its repeats. */
struct chunk {
	uint32_t hash, bytes;
};

/* Sorted by hash, so that the first few are a sample which similar files will share. */
struct chunks {
	LIST_OF(struct chunk);
	size_t size; /* of the file */
};

void chunks_make(struct chunks *chunks, const struct buffer *content);
void chunks_release(struct chunks *chunks);
/* In bytes. */
size_t chunks_shared(const struct chunks *a, const struct chunks *b);
/* In percent of the larger file. */
unsigned int chunks_similarity(const struct chunks *a, const struct chunks *b);

/* Quick, and no proof of equality. */
uint64_t quick_hash(const char *bytes, size_t len);
