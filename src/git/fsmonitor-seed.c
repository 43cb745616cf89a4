/*
 * The caches of a session's first index, made from the manifest. They vouch only for what is plain:
 * a file that was clean, and a directory that has nothing but such files and their directories. Git
 * reads the rest itself, so no ignore rule is applied here.
 */
#include "session/git/fsmonitor.h"

#include "git/index-caches.h"
#include "session/util/text.h"

#define STAT_DATA_SIZE 36
/* DIR_SHOW_OTHER_DIRECTORIES and DIR_HIDE_EMPTY_DIRECTORIES, which `git status` uses. */
#define STATUS_FLAGS 6
#define PATTERNS_MAX_SIZE (8 << 20)

struct bitmap {
	LIST_OF(uint64_t);
	size_t bits;
};

struct seed {
	const struct index *index;
	const struct gitdir_overlay *overlay;
	struct view files;
	bool *clean; /* for each entry */
	bool converts_text;
	size_t dir_count;
	struct buffer dirs, stat_data, ids;
	struct bitmap valid, has_id;
};

static void bitmap_release(struct bitmap *bitmap)
{
	free(bitmap->at);
}

static void seed_release(struct seed *seed)
{
	view_release(&seed->files);
	free(seed->clean);
	buffer_release(&seed->dirs);
	buffer_release(&seed->stat_data);
	buffer_release(&seed->ids);
	bitmap_release(&seed->valid);
	bitmap_release(&seed->has_id);
}

static void add_zeroes(struct buffer *out, size_t size)
{
	memset(buffer_reserve(out, size), 0, size);
	buffer_resize(out, out->len + size);
}

static void add_varint(struct buffer *out, uint64_t number)
{
	unsigned char bytes[10];
	size_t first = sizeof(bytes) - 1;

	bytes[first] = number & 0x7f;
	while (number >>= 7)
		bytes[--first] = 0x80 | (--number & 0x7f);
	buffer_add(out, bytes + first, sizeof(bytes) - first);
}

/* Bits are set in rising order. */
static void bitmap_set(struct bitmap *bitmap, size_t bit)
{
	while (bitmap->len <= bit / 64)
		*list_push(bitmap) = 0;
	bitmap->at[bit / 64] |= UINT64_C(1) << bit % 64;
	bitmap->bits = bit + 1;
}

/* As EWAH, with one marker word, which says that all the others are plain. */
static void add_bitmap(struct buffer *out, const struct bitmap *bitmap)
{
	buffer_add_number(out, bitmap->bits, 4);
	buffer_add_number(out, bitmap->len + 1, 4);
	buffer_add_number(out, (uint64_t)bitmap->len << 33, 8);
	list_each (word, bitmap)
		buffer_add_number(out, *word, 8);
	buffer_add_number(out, 0, 4);
}

static void add_extension(struct index *index, const char *name, const struct buffer *content)
{
	buffer_add_text(&index->extensions, name);
	buffer_add_number(&index->extensions, content->len, 4);
	buffer_add(&index->extensions, content->data, content->len);
}

/* Restamping has given a clean entry its frozen inode, and has cleared the times of the others. */
static bool is_clean(const struct index_entry *entry, const struct manifest_entry *file)
{
	uint32_t mode = index_get(entry, INDEX_MODE);

	return file && index_get(entry, INDEX_CTIME) && !entry->extended_flags &&
	       !(entry->flags & INDEX_STAGE_MASK) && (mode & S_IFMT) == (file->mode & S_IFMT) &&
	       (S_ISLNK(mode) || (mode & S_IXUSR) == (file->mode & S_IXUSR));
}

/* Git hashes a file of patterns with one more newline. A wrong id only makes git read more. */
static void add_patterns_id(const struct seed *seed, struct buffer *out, struct buffer *text)
{
	struct oid id;

	if (text->len)
		buffer_add_text(text, "\n");
	id = hash_blob_bytes(seed->index->hash, buffer_text(text), text->len);
	for (size_t i = 0; i < (size_t)seed->index->hash; i++)
		buffer_add_number(
			out, strtoul((char[]){ id.hex[2 * i], id.hex[2 * i + 1], 0 }, NULL, 16), 1);
}

static void add_host_file_id(const struct seed *seed, struct buffer *out, const char *path)
{
	AUTO(buffer) text = { 0 };

	if (path && read_file(AT_FDCWD, path, PATTERNS_MAX_SIZE, &text) == 0)
		add_patterns_id(seed, out, &text);
	else
		add_zeroes(out, seed->index->hash);
}

static void read_frozen(const struct seed *seed, const char *path, struct buffer *text)
{
	struct version file;

	if (view_find(&seed->files, path, &file) == 0 && S_ISREG(file.mode))
		version_read(&file, PATTERNS_MAX_SIZE, text);
}

/* Git takes the id from the index if it can, which it cannot where it converts line ends. */
static void add_gitignore_id(struct seed *seed, const char *dir)
{
	AUTO_FREE char *path = path_join(dir, ".gitignore");
	const struct index_entry *entry = index_find(seed->index, path);
	AUTO(buffer) text = { 0 };

	if (entry && seed->clean[entry - seed->index->at] && !seed->converts_text) {
		buffer_add(&seed->ids, entry->head + INDEX_STATUS_SIZE, seed->index->hash);
		return;
	}
	read_frozen(seed, path, &text);
	add_patterns_id(seed, &seed->ids, &text);
}

static void add_directory(struct seed *seed, const char *dir, const struct listing *listing)
{
	size_t number = seed->dir_count++, plain = !*dir && listing_find(listing, ".git");
	AUTO(index_child) child = { 0 };
	AUTO(strings) subdirs = { 0 };

	while (index_next_child(seed->index, dir, &child)) {
		const struct manifest_entry *found =
			listing_find(listing, path_name(child.path.data));

		if (child.is_dir && listing_child(listing, found))
			strings_add(&subdirs, path_name(child.path.data));
		else if (!child.is_dir && is_clean(child.entry, found))
			plain += seed->clean[child.entry - seed->index->at] = true;
	}
	strings_sort(&subdirs);
	if (plain + subdirs.len == listing->count) {
		bitmap_set(&seed->valid, number);
		add_zeroes(&seed->stat_data, STAT_DATA_SIZE);
	}
	if (listing_find(listing, ".gitignore")) {
		bitmap_set(&seed->has_id, number);
		add_gitignore_id(seed, dir);
	}
	add_varint(&seed->dirs, 0);
	add_varint(&seed->dirs, subdirs.len);
	buffer_add(&seed->dirs, path_name(dir), strlen(path_name(dir)) + 1);
	list_each (name, &subdirs) {
		AUTO_FREE char *path = path_join(dir, *name);

		add_directory(seed, path, listing_child(listing, listing_find(listing, *name)));
	}
}

static void write_untracked(const struct seed *seed, struct buffer *out)
{
	AUTO_FREE char *ident = format("Location %s, system Linux", seed->overlay->project->path);
	AUTO_FREE char *exclude = path_join(gitdir_overlay_source(seed->overlay), "info/exclude");

	add_varint(out, strlen(ident) + 1);
	buffer_add(out, ident, strlen(ident) + 1);
	add_zeroes(out, (size_t)2 * STAT_DATA_SIZE);
	buffer_add_number(out, STATUS_FLAGS, 4);
	add_host_file_id(seed, out, exclude);
	add_host_file_id(seed, out, seed->overlay->excludes_file);
	buffer_add(out, ".gitignore", sizeof(".gitignore"));
	add_varint(out, seed->dir_count);
	buffer_add(out, seed->dirs.data, seed->dirs.len);
	add_bitmap(out, &seed->valid);
	add_bitmap(out, &(struct bitmap){ 0 });
	add_bitmap(out, &seed->has_id);
	buffer_add(out, seed->stat_data.data, seed->stat_data.len);
	buffer_add(out, seed->ids.data, seed->ids.len);
	add_zeroes(out, 1);
}

static void write_fsmonitor(const struct seed *seed, const char *token, struct buffer *out)
{
	AUTO(bitmap) distrusted = { 0 };
	AUTO(buffer) bytes = { 0 };

	for (size_t i = 0; i < seed->index->len; i++)
		if (!seed->clean[i])
			bitmap_set(&distrusted, i);
	add_bitmap(&bytes, &distrusted);
	buffer_add_number(out, 2, 4);
	buffer_add(out, token, strlen(token) + 1);
	buffer_add_number(out, bytes.len, 4);
	buffer_add(out, bytes.data, bytes.len);
}

void fsmonitor_seed_index(struct index *index, const struct gitdir_overlay *overlay,
			  const struct stack *files, const struct manifest *manifest)
{
	AUTO(seed) seed = { .index = index, .overlay = overlay };
	AUTO(error) unreadable = { 0 };
	AUTO(buffer) attributes = { 0 }, untracked = { 0 }, fsmonitor = { 0 };

	if (stack_view(overlay->project, files, &seed.files, &unreadable) < 0)
		return;
	seed.clean = xcalloc(index->len + 1, sizeof(*seed.clean));
	read_frozen(&seed, ".gitattributes", &attributes);
	seed.converts_text = strstr(buffer_text(&attributes), "text=auto");
	add_directory(&seed, "", &manifest->root);
	write_untracked(&seed, &untracked);
	write_fsmonitor(&seed, files->at[0].text, &fsmonitor);
	add_extension(index, "UNTR", &untracked);
	add_extension(index, "FSMN", &fsmonitor);
}
