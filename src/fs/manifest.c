/*
 * The file is the header, then every listing, each before its children. A listing is its counts,
 * its entries and its names, padded to 8 bytes. It points to nothing outside itself, so one that
 * did not change is written out again as it is.
 */
#include "session/fs/manifest.h"

#include "session/util/text.h"

#include <sys/mman.h>
#include <sys/param.h>

/* Also tells byte orders apart. */
#define MANIFEST_MAGIC UINT64_C(0x5345534d414e0002)

struct counts {
	uint32_t entries, names_size, children, unused;
};

struct reader {
	char *next, *end;
};

static void *reader_take(struct reader *reader, uint64_t size)
{
	char *taken = reader->next;

	size = roundup(size, 8);
	if (size > (uint64_t)(reader->end - taken))
		return NULL;
	reader->next += size;
	return taken;
}

static bool entries_are_sound(const struct listing *listing)
{
	if (listing->count && (!listing->names_size || listing->names[listing->names_size - 1]))
		return false;
	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];

		if (entry->name >= listing->names_size ||
		    (S_ISDIR(entry->mode) && entry->child >= listing->child_count))
			return false;
	}
	return true;
}

static bool parse_listing(struct reader *reader, struct listing *listing, int depth)
{
	const struct counts *counts = reader_take(reader, sizeof(*counts));

	if (!counts || counts->children > counts->entries || depth > TREE_MAX_DEPTH + 1)
		return false;
	listing->entries =
		reader_take(reader, (uint64_t)counts->entries * sizeof(*listing->entries));
	listing->names = reader_take(reader, counts->names_size);
	if (!listing->entries || !listing->names)
		return false;
	listing->count = counts->entries;
	listing->names_size = counts->names_size;
	listing->child_count = counts->children;
	if (counts->children)
		listing->children = xcalloc(counts->children, sizeof(*listing->children));
	for (uint32_t i = 0; i < listing->child_count; i++)
		if (!parse_listing(reader, &listing->children[i], depth + 1))
			return false;
	return entries_are_sound(listing);
}

int manifest_parse(struct manifest *manifest, void *bytes, size_t size)
{
	struct reader reader = { bytes, (char *)bytes + size };
	const struct manifest_header *header = reader_take(&reader, sizeof(*header));

	if (!header || header->magic != MANIFEST_MAGIC)
		return -EBADMSG;
	manifest->header = *header;
	return parse_listing(&reader, &manifest->root, 0) && reader.next == reader.end ? 0
										       : -EBADMSG;
}

int manifest_load(struct manifest *manifest, int dir, const char *name)
{
	struct stat st;
	AUTO_FD int fd = tree_open_regular(dir, name, &st);
	void *map;
	int r;

	if (fd < 0)
		return fd;
	map = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (map == MAP_FAILED)
		return st.st_size ? or_errno(-1) : -EBADMSG;
	*manifest = (struct manifest){ .map = map, .map_size = st.st_size };
	r = manifest_parse(manifest, map, st.st_size);
	if (r < 0)
		manifest_release(manifest);
	return r;
}

uint64_t manifest_weight(int dir, const char *name)
{
	AUTO_FD int fd = tree_open_file(dir, name);
	struct manifest_header header;

	if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header))
		return 0;
	return header.weight;
}

static int write_listing(int fd, struct buffer *out, const struct listing *listing)
{
	static const char padding[8];
	const struct counts counts = { listing->count, listing->names_size, listing->child_count,
				       0 };
	int r;

	buffer_add(out, &counts, sizeof(counts));
	buffer_add(out, listing->entries, listing->count * sizeof(*listing->entries));
	buffer_add(out, listing->names, listing->names_size);
	buffer_add(out, padding, -listing->names_size % 8);
	if (out->len > 256 << 10) {
		r = write_all(fd, out->data, out->len);
		if (r < 0)
			return r;
		buffer_resize(out, 0);
	}
	for (uint32_t i = 0; i < listing->child_count; i++) {
		r = write_listing(fd, out, &listing->children[i]);
		if (r < 0)
			return r;
	}
	return 0;
}

int manifest_save(const struct manifest *manifest, int dir, const char *name)
{
	struct manifest_header header = manifest->header;
	AUTO(draft) draft = { 0 };
	AUTO(buffer) out = { 0 };
	int r;

	header.magic = MANIFEST_MAGIC;
	buffer_add(&out, &header, sizeof(header));
	r = draft_open(&draft, dir, name);
	if (r < 0)
		return r;
	r = write_listing(draft.fd, &out, &manifest->root);
	if (r < 0)
		return r;
	r = write_all(draft.fd, out.data, out.len);
	if (r < 0)
		return r;
	return draft_publish(&draft, VOLATILE);
}

void listing_release(struct listing *listing)
{
	for (uint32_t i = 0; i < listing->child_count; i++)
		listing_release(&listing->children[i]);
	free(listing->children);
	if (listing->owned) {
		free(listing->entries);
		free(listing->names);
	}
	*listing = (struct listing){ 0 };
}

void manifest_release(struct manifest *manifest)
{
	listing_release(&manifest->root);
	if (manifest->map)
		munmap(manifest->map, manifest->map_size);
	*manifest = (struct manifest){ 0 };
}

void listing_own(struct listing *listing)
{
	if (listing->owned)
		return;
	listing->entries = xmemdup(listing->entries, listing->count * sizeof(*listing->entries));
	listing->names = xmemdup(listing->names, listing->names_size);
	listing->owned = true;
}

const struct manifest_entry *listing_find(const struct listing *listing, const char *name)
{
	for (uint32_t low = 0, high = listing ? listing->count : 0; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		int order = strcmp(name, entry_name(listing, &listing->entries[middle]));

		if (order == 0)
			return &listing->entries[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

struct listing *listing_child(const struct listing *listing, const struct manifest_entry *entry)
{
	if (!entry || !S_ISDIR(entry->mode) || entry->flags & ENTRY_OMITTED)
		return NULL;
	return &listing->children[entry->child];
}

const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *path)
{
	const struct listing *listing = &manifest->root;
	const struct manifest_entry *entry = NULL;
	AUTO_FREE char *components = xstrdup(path);

	for (char *rest = components, *name; (name = strsep(&rest, "/"));) {
		entry = listing_find(listing, name);
		listing = listing_child(listing, entry);
	}
	return entry;
}
