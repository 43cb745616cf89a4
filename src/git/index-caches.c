#include "git/index-caches.h"

#include "session/fs/access.h"
#include "session/util/text.h"

#include <limits.h>

/* The stat data of two files of patterns, and git's flags. Their ids follow. */
#define UNTRACKED_HEADER_SIZE (2 * 36 + 4)

static void read_fsmonitor(struct index_caches *caches, struct cursor *cursor, size_t entries)
{
	size_t len;

	if (cursor_number(cursor, 4) != 2)
		cursor->overrun = true;
	caches->token = index_take_string(cursor, &len);
	cursor_number(cursor, 4);
	caches->distrusted = index_take_bitmap(cursor, entries);
}

static void read_directory(struct strings *dirs, struct cursor *cursor, const char *parent,
			   int depth)
{
	uint64_t files = index_take_varint(cursor), children = index_take_varint(cursor);
	size_t len;
	const char *name = index_take_string(cursor, &len);
	char *path;

	if (!name || depth > TREE_MAX_DEPTH || strlen(parent) + len > PATH_MAX) {
		cursor->overrun = true;
		return;
	}
	path = path_join(parent, name);
	strings_adopt(dirs, path);
	for (; files && !cursor->overrun; files--)
		index_take_string(cursor, &len);
	for (; children && !cursor->overrun; children--)
		read_directory(dirs, cursor, path, depth + 1);
}

static void read_untracked(struct strings *dirs, struct cursor *cursor, enum hash_kind hash)
{
	size_t len;

	cursor_take(cursor, index_take_varint(cursor));
	cursor_take(cursor, UNTRACKED_HEADER_SIZE + 2 * (size_t)hash);
	index_take_string(cursor, &len);
	if (index_take_varint(cursor))
		read_directory(dirs, cursor, "", 0);
	strings_sort(dirs);
}

int index_caches_read(struct index_caches *caches, const struct index *index)
{
	struct cursor fsmonitor = index->fsmonitor, untracked = index->untracked;

	if (fsmonitor.left)
		read_fsmonitor(caches, &fsmonitor, index->len);
	if (untracked.left)
		read_untracked(&caches->dirs, &untracked, index->hash);
	return fsmonitor.overrun || untracked.overrun ? -EBADMSG : 0;
}

void index_caches_release(struct index_caches *caches)
{
	free(caches->distrusted);
	strings_release(&caches->dirs);
}
