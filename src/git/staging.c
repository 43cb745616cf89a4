#include "session/git/staging.h"

#include "session/git/update.h"
#include "session/util/text.h"

struct blob index_blob(const struct index *index, const char *path)
{
	return entry_blob(index, index_find(index, path));
}

static bool is_comparable(const struct index *index, const struct index_entry *entry,
			  const char *path)
{
	if (entry)
		return !(entry->flags & INDEX_STAGE_MASK) && !has_suffix(path, "/");
	return !index_sparse_directory(index, path);
}

static bool has_file_above(const struct index *index, const char *path)
{
	AUTO_FREE char *dir = path_parent(path);

	return *dir && (index_find(index, dir) || has_file_above(index, dir));
}

bool index_has_old_sides(const struct index *index, const struct deltas *deltas)
{
	list_each (delta, deltas) {
		const struct index_entry *entry = index_find(index, delta->path);
		const struct blob found = entry_blob(index, entry);

		if (!is_comparable(index, entry, delta->path) || !blob_equal(&found, &delta->old) ||
		    index_has_below(index, delta->path) || has_file_above(index, delta->path))
			return false;
	}
	return true;
}

void index_compare(const struct index *old, const struct index *new, struct deltas *deltas)
{
	for (size_t i = 0, j = 0; i < old->len || j < new->len;) {
		int order = i == old->len   ? 1
			    : j == new->len ? -1
					    : strcmp(old->at[i].path, new->at[j].path);
		const char *path = order > 0 ? new->at[j].path : old->at[i].path;
		const struct index_entry *before = order <= 0 ? &old->at[i++] : NULL;
		const struct index_entry *after = order >= 0 ? &new->at[j++] : NULL;
		const struct blob from = entry_blob(old, before), to = entry_blob(new, after);

		if (!blob_equal(&from, &to) && is_comparable(old, before, path) &&
		    is_comparable(new, after, path))
			deltas_add(deltas, path, from, to);
	}
	deltas_sort(deltas);
}
