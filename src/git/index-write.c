#include "session/git/index.h"

#include <nettle/macros.h>
#include <string.h>
#include <sys/param.h>

static void add_number(struct buffer *out, uint32_t number, size_t len)
{
	unsigned char bytes[4];

	WRITE_UINT32(bytes, number);
	buffer_add(out, bytes + sizeof(bytes) - len, len);
}

static void write_entry(const struct index *index, const struct index_entry *entry,
			struct buffer *out)
{
	static const char padding[8];
	size_t start = out->len, len = strlen(entry->path);
	uint16_t flags = entry->flags & ~(INDEX_NAME_MASK | INDEX_EXTENDED);

	if (entry->extended_flags)
		flags |= INDEX_EXTENDED;
	buffer_add(out, entry->head, INDEX_STATUS_SIZE + index->hash);
	add_number(out, flags | MIN(len, INDEX_NAME_MASK), 2);
	if (entry->extended_flags)
		add_number(out, entry->extended_flags, 2);
	buffer_add(out, entry->path, len);
	buffer_add(out, padding, sizeof(padding) - (out->len - start) % sizeof(padding));
}

/* The offsets start with the size of the hash. */
void index_write(const struct index *index, struct buffer *out, struct buffer *offsets)
{
	unsigned char sum[HASH_SHA256];
	bool extended = false;

	list_each (entry, index)
		extended |= entry->extended_flags != 0;
	buffer_add_text(out, "DIRC");
	add_number(out, extended ? 3 : 2, 4);
	add_number(out, index->len, 4);
	add_number(offsets, index->hash, 4);
	list_each (entry, index) {
		add_number(offsets, out->len, 4);
		write_entry(index, entry, out);
	}
	buffer_add(out, index->extensions.data, index->extensions.len);
	hash_bytes(index->hash, out->data, out->len, sum);
	buffer_add(out, sum, index->hash);
}
