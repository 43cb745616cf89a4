/* An agent's index. What is accepted can be searched, joined, written and read again. */
#include "fuzz.h"
#include "git/index-caches.h"

static int parse(struct index *index, const void *data, size_t size)
{
	AUTO(buffer) bytes = { 0 };

	buffer_add(&bytes, data, size);
	return index_parse(index, &bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(index) index = { 0 }, shared = { 0 }, again = { 0 };
	AUTO(buffer) out = { 0 }, offsets = { 0 };
	AUTO(index_caches) caches = { 0 };
	AUTO(index_child) child = { 0 };

	if (parse(&index, data, size) < 0)
		return 0;
	index_caches_read(&caches, &index);
	while (index_next_child(&index, "", &child))
		require(child.entry);
	if (index.link.len) {
		require(parse(&shared, data, size) == 0);
		index_join(&index, &shared);
	}
	list_each (entry, &index) {
		index_find(&index, entry->path);
		index_has_below(&index, entry->path);
		index_oid(&index, entry);
		index_describes(entry, 0, 0, 0);
	}
	index_write(&index, &out, &offsets);
	require(parse(&again, out.data, out.len) == 0 && again.len == index.len);
	return 0;
}
