#include "session/diff/similarity.h"

#include "session/diff/lines.h"

#include <string.h>
#include <sys/param.h>

#define MAX_CHUNK 64

uint64_t quick_hash(const char *bytes, size_t len)
{
	uint64_t hash = len;

	for (size_t done = 0; done < len; done += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, bytes + done, MIN(sizeof(word), len - done));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash * UINT64_C(0xbf58476d1ce4e5b9) >> 16;
}

static int compare_chunks(const void *a, const void *b)
{
	const struct chunk *left = a, *right = b;

	return (left->hash > right->hash) - (left->hash < right->hash);
}

static void fold_repeats(struct chunks *chunks)
{
	size_t kept = 0;

	list_sort(chunks, compare_chunks);
	list_each (chunk, chunks) {
		if (kept && chunks->at[kept - 1].hash == chunk->hash)
			chunks->at[kept - 1].bytes += chunk->bytes;
		else
			chunks->at[kept++] = *chunk;
	}
	chunks->len = kept;
}

void chunks_make(struct chunks *chunks, const struct buffer *content)
{
	bool is_text = !text_is_binary(content);
	size_t fold_at = 1 << 16;

	chunks->size = content->len;
	for (size_t done = 0; done < content->len;) {
		const char *start = content->data + done;
		size_t len = MIN(content->len - done, MAX_CHUNK);
		const char *newline = memchr(start, '\n', len);

		len = newline ? (size_t)(newline - start) : len;
		done += len + !!newline;
		if (is_text && newline && len && newline[-1] == '\r')
			len--;
		*list_push(chunks) = (struct chunk){ quick_hash(start, len), len + !!newline };
		/* A file of blank lines must not need eight times its size. */
		if (chunks->len == fold_at) {
			fold_repeats(chunks);
			fold_at = MAX(fold_at, 2 * chunks->len);
		}
	}
	fold_repeats(chunks);
}

void chunks_release(struct chunks *chunks)
{
	free(chunks->at);
}

size_t chunks_shared(const struct chunks *a, const struct chunks *b)
{
	size_t shared = 0;

	for (size_t i = 0, j = 0; i < a->len && j < b->len;) {
		int order = compare_chunks(&a->at[i], &b->at[j]);

		if (order == 0)
			shared += MIN(a->at[i].bytes, b->at[j].bytes);
		i += order <= 0;
		j += order >= 0;
	}
	return shared;
}

unsigned int chunks_similarity(const struct chunks *a, const struct chunks *b)
{
	size_t shared = chunks_shared(a, b);

	return shared ? shared * 100 / MAX(a->size, b->size) : 0;
}
