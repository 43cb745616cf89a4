#include "session/git/index.h"

#include "session/util/text.h"

#include <limits.h>
#include <nettle/macros.h>
#include <string.h>
#include <sys/param.h>

static void write_entry(const struct index *index, const struct index_entry *entry,
			struct buffer *out)
{
	static const char padding[8];
	size_t start = out->len, len = strlen(entry->path);
	uint16_t flags = entry->flags & ~(INDEX_NAME_MASK | INDEX_EXTENDED);

	if (entry->extended_flags)
		flags |= INDEX_EXTENDED;
	buffer_add(out, entry->head, INDEX_STATUS_SIZE + index->hash);
	buffer_add_number(out, flags | MIN(len, INDEX_NAME_MASK), 2);
	if (entry->extended_flags)
		buffer_add_number(out, entry->extended_flags, 2);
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
	buffer_add_number(out, extended ? 3 : 2, 4);
	buffer_add_number(out, index->len, 4);
	buffer_add_number(offsets, index->hash, 4);
	list_each (entry, index) {
		buffer_add_number(offsets, out->len, 4);
		write_entry(index, entry, out);
	}
	buffer_add(out, index->extensions.data, index->extensions.len);
	hash_bytes(index->hash, out->data, out->len, sum);
	buffer_add(out, sum, index->hash);
}

/*
 * The extension TREE lists each directory, parents first, as "NAME\0ENTRIES SUBTREES\n" and the id
 * of its tree. One whose tree is not known has -1 entries and no id. Returns the end of what it has
 * copied, or NULL if that is damaged.
 */
static const char *copy_trees(const struct index *index, const char *at, const char *end,
			      const struct strings *changed, struct buffer *dir, struct buffer *out)
{
	const char *name = at, *name_end = memchr(at, '\0', end - at);
	size_t len = dir->len;
	long entries, subtrees;
	char *rest;

	if (!name_end || name_end + 1 >= end || dir->len > PATH_MAX)
		return NULL;
	entries = strtol(name_end + 1, &rest, 10);
	subtrees = strtol(rest, &rest, 10);
	at = rest + 1 + (entries < 0 ? 0 : index->hash);
	if (at > end)
		return NULL;
	buffer_format(dir, "%s/", name);
	if (strings_search(changed, dir->data))
		buffer_format(out, "%s%c-1 %ld\n", name, '\0', subtrees);
	else
		buffer_add(out, name, at - name);
	while (at && subtrees-- > 0)
		at = copy_trees(index, at, end, changed, dir, out);
	buffer_resize(dir, len);
	return at;
}

/* Keeps only the extension TREE, which saves git from reading the trees that have not changed. */
static void forget_trees(struct index *index, const struct strings *paths)
{
	AUTO(buffer) old = take(&index->extensions), dir = { 0 }, trees = { 0 };
	AUTO(strings) changed = { 0 };
	size_t size;

	if (old.len < 8 || memcmp(old.data, "TREE", 4) != 0)
		return;
	size = READ_UINT32((const unsigned char *)old.data + 4);
	strings_add(&changed, "/");
	list_each (path, paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			strings_adopt(&changed, format("/%.*s/", (int)(slash - *path), *path));
	strings_sort(&changed);
	if (!copy_trees(index, old.data + 8, old.data + 8 + size, &changed, &dir, &trees))
		return;
	buffer_add_text(&index->extensions, "TREE");
	buffer_add_number(&index->extensions, trees.len, 4);
	buffer_add(&index->extensions, trees.data, trees.len);
}

void index_replace(struct index *index, const struct strings *paths, struct index *other)
{
	struct index merged = { 0 };
	size_t next = 0;

	if (!paths->len)
		return;
	list_each (path, paths) {
		const struct index_entry *entry = index_find(other, *path);

		for (int order;
		     next < index->len && (order = strcmp(index->at[next].path, *path)) <= 0;
		     next++)
			if (order < 0)
				*list_push(&merged) = index->at[next];
		if (entry)
			*list_push(&merged) = *entry;
	}
	while (next < index->len)
		*list_push(&merged) = index->at[next++];
	free(index->at);
	index->at = merged.at;
	index->len = merged.len;
	index->capacity = merged.capacity;
	list_each (block, &other->memory)
		strings_adopt(&index->memory, take(block));
	forget_trees(index, paths);
}
