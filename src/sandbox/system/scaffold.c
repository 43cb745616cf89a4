/*
 * Mounting a system writes to the session's layer: mountpoints, /etc/hosts and the accounts. A file
 * at the top of the layer has a stamp for each of those, which tells them from the agent's work.
 * An entry without a stamp counts as work.
 */
#include "sandbox/system/parts.h"

#include "session/fs/entry.h"
#include "session/util/record.h"
#include "session/util/text.h"

#include <inttypes.h>

#define STAMPS_FILE "scaffold"
#define STAMPS_LIMIT (16 << 20)

/* Checkpoints and forks copy files with their times, but not directories. */
static char *stamp_of(const struct version *version)
{
	if (S_ISDIR(version->mode))
		return format("%o %s", version->mode, version->path);
	return format("%o %" PRId64 " %" PRId64 " %s", version->mode, version->size, version->mtime,
		      version->path);
}

static bool is_stamped(const struct strings *stamps, const struct version *version)
{
	AUTO_FREE char *stamp = stamp_of(version);

	return strings_search(stamps, stamp);
}

static void read_stamps(const struct view *layers, struct strings *stamps)
{
	AUTO(record) record = { 0 };
	AUTO(buffer) text = { 0 };
	struct version file;

	if (view_find(layers, STAMPS_FILE, &file) == 0 &&
	    version_read(&file, STAMPS_LIMIT, &text) == 0 && record_parse(&record, &text) == 0 &&
	    record_next(&record))
		record_get_rest(&record, stamps);
	strings_sort(stamps);
}

void scaffold_find(const struct view *layers, const struct mounts *mounts, struct strings *paths)
{
	static const char *const rewritten[] = { "etc/hosts", "etc/passwd", "etc/group" };
	AUTO(strings) candidates = { 0 };
	AUTO(strings) stamps = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(rewritten); i++)
		strings_add(&candidates, rewritten[i]);
	list_each (mount, mounts)
		strings_add(&candidates, mount->target + 1);
	read_stamps(layers, &stamps);
	list_each (path, &candidates) {
		struct version version;

		if (view_find(layers, *path, &version) == 0 &&
		    (!has_content(&version) || is_stamped(&stamps, &version)))
			strings_add(paths, *path);
	}
}

/* The earlier stamps stay, since the lower layers still have those entries. */
int scaffold_stamp(const struct view *layers, const struct strings *paths, struct error *err)
{
	AUTO(strings) stamps = { 0 };
	AUTO(buffer) out = { 0 };
	int r;

	read_stamps(layers, &stamps);
	list_each (path, paths) {
		struct version version;

		if (version_find(layers->at[0], *path, &version) == 0 && version.mode)
			strings_adopt(&stamps, stamp_of(&version));
	}
	strings_sort(&stamps);
	record_row(&out, "stamps");
	list_each (stamp, &stamps)
		record_text(&out, *stamp);
	record_end(&out);
	r = entry_replace(layers->at[0], STAMPS_FILE, &out);
	return r < 0 ? fail(err, -r, "cannot write to the session's system") : 0;
}

/* Reads the layer itself, since a view leaves out the whiteouts, which hide the host's files. */
static void find_changes(int layer, const char *path, int depth, const struct strings *stamps,
			 struct strings *changes)
{
	struct version version = { .path = path };
	AUTO(strings) names = { 0 };

	if (version_find(layer, path, &version) == 0 && S_ISDIR(version.mode) &&
	    depth < TREE_MAX_DEPTH)
		tree_list_path(layer, path, &names);
	if (!names.len && !is_stamped(stamps, &version))
		strings_add(changes, path);
	list_each (name, &names) {
		AUTO_FREE char *below = path_join(path, *name);

		find_changes(layer, below, depth + 1, stamps, changes);
	}
}

size_t writable_system_count_changes(const struct view *layers)
{
	AUTO(strings) changes = { 0 };
	AUTO(strings) stamps = { 0 };

	read_stamps(layers, &stamps);
	list_each (layer, layers) {
		AUTO(strings) names = { 0 };

		tree_list_path(*layer, "", &names);
		list_each (name, &names)
			if (!streq(*name, STAMPS_FILE) && !streq(*name, SYSTEM_HOST_STATUS))
				find_changes(*layer, *name, 1, &stamps, &changes);
	}
	strings_sort(&changes);
	return changes.len;
}
