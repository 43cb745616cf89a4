#include "session/git/index.h"

#include "git/index-caches.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <nettle/macros.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Version 4 stores only how a path differs from the last, so a small file can expand to huge ones.
 */
#define MAX_EXPANSION 16

/* The next `len` bytes, or NULL. They are writable, since an entry is updated in place. */
static unsigned char *take_bytes(struct cursor *cursor, size_t len)
{
	struct cursor part = cursor_take(cursor, len);

	return cursor->overrun ? NULL : (unsigned char *)part.at;
}

uint64_t index_take_varint(struct cursor *cursor)
{
	uint64_t byte = cursor_number(cursor, 1), number = byte & 0x7f;

	while (byte & 0x80) {
		byte = cursor_number(cursor, 1);
		number = (number + 1) << 7 | (byte & 0x7f);
	}
	return number;
}

const char *index_take_string(struct cursor *cursor, size_t *len)
{
	*len = strnlen((char *)cursor->at, cursor->left);
	return (char *)take_bytes(cursor, *len + 1);
}

/* Appends the next path of a version 4 index to `paths`, whose last has `len` bytes. */
static void take_compressed_path(struct cursor *cursor, struct buffer *paths, size_t *len)
{
	uint64_t dropped = index_take_varint(cursor);
	size_t added, kept = *len - dropped;
	const char *tail = index_take_string(cursor, &added);
	char *path;

	if (!tail || dropped > *len) {
		cursor->overrun = true;
		return;
	}
	path = buffer_reserve(paths, kept + added + 1);
	if (kept)
		memcpy(path, path - *len - 1, kept);
	memcpy(path + kept, tail, added + 1);
	*len = kept + added;
	buffer_resize(paths, paths->len + *len + 1);
}

static void take_head(struct cursor *cursor, enum hash_kind hash, struct index_entry *entry)
{
	entry->head = take_bytes(cursor, INDEX_STATUS_SIZE + hash);
	entry->flags = cursor_number(cursor, 2);
	if (entry->flags & INDEX_EXTENDED)
		entry->extended_flags = cursor_number(cursor, 2);
}

static void take_entries(struct index *index, struct cursor *cursor, uint32_t count,
			 bool compressed)
{
	size_t limit = MAX_EXPANSION * cursor->left, len = 0;
	struct buffer paths = { 0 };
	const char *next;

	while (index->len < count && !cursor->overrun) {
		struct index_entry *entry = list_push(index);

		take_head(cursor, index->hash, entry);
		if (compressed)
			take_compressed_path(cursor, &paths, &len);
		else if ((entry->path = index_take_string(cursor, &len)))
			take_bytes(cursor, (entry->head - cursor->at) & 7);
		if (MIN(len, INDEX_NAME_MASK) != (entry->flags & INDEX_NAME_MASK) ||
		    paths.len > limit)
			cursor->overrun = true;
	}
	if (!paths.data)
		return;
	strings_adopt(&index->memory, paths.data);
	next = paths.data;
	for (size_t i = 0; i < index->len && !cursor->overrun; i++) {
		index->at[i].path = next;
		next += strlen(next) + 1;
	}
}

static void take_extension(struct index *index, struct cursor *cursor)
{
	const unsigned char *name = take_bytes(cursor, 4);
	size_t size = cursor_number(cursor, 4);
	const unsigned char *content = take_bytes(cursor, size);

	if (!content)
		return;
	if (!memcmp(name, "link", 4))
		buffer_add(&index->link, content, size);
	else if (!memcmp(name, "TREE", 4) || !memcmp(name, "REUC", 4) || !memcmp(name, "sdir", 4))
		buffer_add(&index->extensions, name, cursor->at - name);
	else if (!memcmp(name, "FSMN", 4))
		index->fsmonitor = (struct cursor){ .at = content, .left = size };
	else if (!memcmp(name, "UNTR", 4))
		index->untracked = (struct cursor){ .at = content, .left = size };
	else if (*name < 'A' || *name > 'Z') /* which says that a reader must know it */
		cursor->overrun = true;
}

static bool parse_as(struct index *index, const struct buffer *bytes, enum hash_kind hash)
{
	unsigned char *start = (unsigned char *)bytes->data;
	struct cursor cursor;
	uint32_t version, count;

	index_release(index);
	if (bytes->len < 4 + (size_t)hash || memcmp(start, "DIRC", 4) != 0)
		return false;
	cursor = (struct cursor){ .at = start + 4, .left = bytes->len - 4 - hash };
	version = cursor_number(&cursor, 4);
	count = cursor_number(&cursor, 4);
	if (version < 2 || version > 4)
		return false;
	index->hash = hash;
	take_entries(index, &cursor, count, version == 4);
	while (cursor.left && !cursor.overrun)
		take_extension(index, &cursor);
	return !cursor.overrun;
}

/* The file does not name its hash, but with the wrong one its lengths do not add up. */
int index_parse(struct index *index, struct buffer *bytes)
{
	if (parse_as(index, bytes, HASH_SHA1) || parse_as(index, bytes, HASH_SHA256)) {
		strings_adopt(&index->memory, take(bytes).data);
		return 0;
	}
	index_release(index);
	buffer_release(bytes);
	return -EBADMSG;
}

/* An EWAH bitmap: each marker word gives a run of equal words, and how many plain ones follow. */
bool *index_take_bitmap(struct cursor *cursor, size_t count)
{
	bool *bits = xcalloc(count + 1, sizeof(*bits));
	uint64_t plain = 0, at = 0;

	cursor_number(cursor, 4);
	for (uint64_t words = cursor_number(cursor, 4); words && !cursor->overrun; words--) {
		uint64_t word = cursor_number(cursor, 8);
		uint64_t len = plain ? 64 : 64 * (word >> 1 & UINT32_MAX);

		for (uint64_t i = 0; i < len && at < count; i++)
			bits[at++] = (plain ? word >> i : word) & 1;
		plain = plain ? plain - 1 : word >> 33;
	}
	cursor_number(cursor, 4);
	return bits;
}

static int compare_entries(const void *left, const void *right)
{
	const struct index_entry *a = left, *b = right;

	return strcmp(a->path, b->path)
		       ?: (a->flags & INDEX_STAGE_MASK) - (b->flags & INDEX_STAGE_MASK);
}

/* The first entries have no path, and replace shared ones in turn. The rest are new. */
int index_join(struct index *index, struct index *shared)
{
	unsigned char *link = (unsigned char *)buffer_reserve(&index->link, 0) - index->link.len;
	struct cursor cursor = { .at = link, .left = index->link.len };
	bool has_bitmaps = take_bytes(&cursor, index->hash) && cursor.left;
	AUTO_FREE bool *deleted = index_take_bitmap(&cursor, shared->len);
	AUTO_FREE bool *replaced = index_take_bitmap(&cursor, shared->len);
	size_t own = index->len, used = 0;

	if ((has_bitmaps && cursor.overrun) || shared->hash != index->hash)
		return -EBADMSG;
	list_each (block, &shared->memory)
		strings_adopt(&index->memory, take(block));
	for (size_t i = 0; i < shared->len; i++) {
		struct index_entry entry = shared->at[i];

		if (replaced[i] && used < own) {
			entry = index->at[used++];
			entry.path = shared->at[i].path;
		}
		if (!deleted[i])
			*list_push(index) = entry;
	}
	index->len -= used;
	if (used)
		memmove(index->at, index->at + used, index->len * sizeof(*index->at));
	list_sort(index, compare_entries);
	buffer_release(&index->link);
	index_release(shared);
	return 0;
}

static int load_file(struct index *index, const struct view *view, const char *dir,
		     const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);
	AUTO(buffer) bytes = { 0 };
	struct version file = { 0 };
	int r = view_find(view, path, &file);

	if (r < 0)
		return r;
	if (!S_ISREG(file.mode))
		return -ENOENT;
	r = version_read(&file, INDEX_MAX_SIZE, &bytes);
	if (r >= 0)
		r = index_parse(index, &bytes);
	index->size = file.size;
	index->mtime = file.mtime;
	return r;
}

int index_load(struct index *index, const struct view *view, const char *git_dir)
{
	AUTO(index) shared = { 0 };
	AUTO_FREE char *name = NULL;
	int r = load_file(index, view, git_dir, "index");

	if (r < 0 || index->link.len <= (size_t)index->hash)
		return r;
	name = format("sharedindex.%s",
		      oid_from_bytes((unsigned char *)index->link.data, index->hash).hex);
	r = load_file(&shared, view, git_dir, name);
	if (r >= 0)
		r = index_join(index, &shared);
	if (r < 0)
		index_release(index);
	return r;
}

int index_load_host(struct index *index, const char *git_dir)
{
	AUTO_FD int dir = or_errno(open(git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	return dir < 0 ? dir : index_load(index, &(struct view){ &dir, 1, 1 }, "");
}

static bool map_file(const struct version *file, struct mapping *mapping)
{
	AUTO_FD int fd = tree_open_file(file->root, file->path);
	void *at = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (at != MAP_FAILED)
		*mapping = (struct mapping){ at, file->size };
	return at != MAP_FAILED;
}

int index_map(struct index *index, const struct view *view, const char *git_dir)
{
	AUTO_FREE char *file_path = path_join(git_dir, "index");
	AUTO_FREE char *offsets_path = path_join(git_dir, INDEX_OFFSETS);
	struct version file, offsets;

	if (view_find(view, file_path, &file) < 0 || view_find(view, offsets_path, &offsets) < 0 ||
	    offsets.size < 4 || offsets.root != file.root || !map_file(&file, &index->file) ||
	    !map_file(&offsets, &index->offsets))
		return index_load(index, view, git_dir);
	index->hash = READ_UINT32(index->offsets.at) == HASH_SHA256 ? HASH_SHA256 : HASH_SHA1;
	index->mtime = file.mtime;
	index->len = index->capacity = offsets.size / 4 - 1;
	index->at = xcalloc(index->len + 1, sizeof(*index->at));
	return 0;
}

/* Those of a mapped index are read on first need. */
static const struct index_entry *entry_at(const struct index *index, size_t number)
{
	struct index_entry *entry = &index->at[number];
	struct cursor cursor;
	size_t len;

	if (entry->path)
		return entry;
	cursor = (struct cursor){ .at = index->file.at, .left = index->file.size };
	take_bytes(&cursor, READ_UINT32(index->offsets.at + 4 * (number + 1)));
	take_head(&cursor, index->hash, entry);
	entry->path = index_take_string(&cursor, &len) ?: "";
	return entry;
}

void index_release(struct index *index)
{
	if (index->file.at)
		munmap(index->file.at, index->file.size);
	if (index->offsets.at)
		munmap(index->offsets.at, index->offsets.size);
	free(index->at);
	buffer_release(&index->extensions);
	buffer_release(&index->link);
	strings_release(&index->memory);
	*index = (struct index){ 0 };
}

static const struct index_entry *first_from(const struct index *index, const char *path)
{
	size_t low = 0, high = index->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(entry_at(index, middle)->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < index->len ? entry_at(index, low) : NULL;
}

const struct index_entry *index_find(const struct index *index, const char *path)
{
	const struct index_entry *entry = first_from(index, path);

	return entry && streq(entry->path, path) ? entry : NULL;
}

bool index_has_below(const struct index *index, const char *dir)
{
	AUTO_FREE char *prefix = format("%s/", dir);
	const struct index_entry *entry = first_from(index, prefix);

	return entry && skip_prefix(entry->path, prefix);
}

bool index_next_child(const struct index *index, const char *dir, struct index_child *child)
{
	size_t dir_len = *dir ? strlen(dir) + 1 : 0, len;
	const struct index_entry *entry = child->entry;

	if (!entry) {
		buffer_format(&child->path, "%s%s", dir, *dir ? "/" : "");
		entry = first_from(index, child->path.data);
	} else if (child->is_dir) {
		/* The character after a slash. */
		buffer_add_text(&child->path, "0");
		entry = first_from(index, child->path.data);
	} else {
		entry = entry + 1 < index->at + index->len ? entry + 1 : NULL;
	}
	if (!entry || (child->entry && entry <= child->entry) ||
	    strncmp(entry->path, child->path.data, dir_len) != 0)
		return false;
	len = dir_len + strcspn(entry->path + dir_len, "/");
	buffer_resize(&child->path, 0);
	buffer_add(&child->path, entry->path, len);
	child->entry = entry;
	child->is_dir = entry->path[len];
	return true;
}

void index_child_release(struct index_child *child)
{
	buffer_release(&child->path);
}

uint32_t index_get(const struct index_entry *entry, enum index_field field)
{
	return READ_UINT32(entry->head + field * sizeof(uint32_t));
}

void index_set(struct index_entry *entry, enum index_field field, uint32_t value)
{
	WRITE_UINT32(entry->head + field * sizeof(uint32_t), value);
}

struct oid index_oid(const struct index *index, const struct index_entry *entry)
{
	return oid_from_bytes(entry->head + INDEX_STATUS_SIZE, index->hash);
}

static bool has_time(const struct index_entry *entry, enum index_field field, int64_t time)
{
	return index_get(entry, field) * NANOSECONDS + index_get(entry, field + 1) == time;
}

bool index_describes(const struct index_entry *entry, int64_t size, int64_t mtime, int64_t ctime)
{
	return index_get(entry, INDEX_SIZE) == (uint32_t)size &&
	       has_time(entry, INDEX_MTIME, mtime) && has_time(entry, INDEX_CTIME, ctime);
}

const struct index_entry *index_sparse_directory(const struct index *index, const char *path)
{
	const struct index_entry *entry = NULL;

	for (const char *slash = path; !entry && (slash = strchr(slash, '/'));) {
		AUTO_FREE char *dir = xstrndup(path, ++slash - path);

		entry = index_find(index, dir);
	}
	return entry;
}
