#include "session/ops/shed.h"

#include "ops/rebuildable-files.h"
#include "session/journal/journal.h"
#include "session/ops/summary.h"
#include "session/store/gc.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

void trash_usage_release(struct trash_usage *measured)
{
	for (size_t i = 0; measured->entries && i < measured->trash.len; i++)
		stack_release(&measured->entries[i].layers);
	free(measured->entries);
	trash_release(&measured->trash);
}

static void add_usage(struct disk_usage *sum, struct disk_usage part)
{
	sum->size += part.size;
	sum->rebuildable += part.rebuildable;
}

static char *usage_name(struct id layer)
{
	return format("%s" USAGE_SUFFIX, layer.text);
}

static bool recall_usage(const struct project *project, struct id layer, struct disk_usage *usage)
{
	AUTO_FREE char *name = usage_name(layer);
	AUTO(buffer) text = { 0 };
	char *rest;

	if (tree_readlink(project->layers, name, &text) < 0)
		return false;
	usage->size = strtoull(text.data, &rest, 10);
	usage->rebuildable = strtoull(rest, NULL, 10);
	return true;
}

/* In a symlink, which takes no block of the disk. */
static void remember_usage(const struct project *project, struct id layer, struct disk_usage usage)
{
	AUTO_FREE char *name = usage_name(layer);
	AUTO_FREE char *text =
		format("%ju %ju", (uintmax_t)usage.size, (uintmax_t)usage.rebuildable);

	tree_symlink(text, project->layers, name);
}

static struct disk_usage measure_layer(const struct project *project, struct id layer,
				       const struct rebuildable_files *files)
{
	struct disk_usage usage = { 0 };

	tree_usage(project->layers, layer.text, &usage.size);
	list_each (file, files)
		if (streq(file->layer.text, layer.text))
			usage.rebuildable += file->size;
	usage.size = MAX(usage.size, usage.rebuildable);
	return usage;
}

/* A layer in the trash does not change, so it is measured once. */
static void measure_entry(struct measured_entry *entry, struct project *project,
			  const struct trash *trash, const struct trash_entry *listed)
{
	AUTO(rebuildable_files) files = { 0 };
	AUTO(stack) unknown = { 0 };
	AUTO(error) unreadable = { 0 };
	struct disk_usage usage;
	int r;

	tree_usage(trash->dir, listed->name, &entry->usage.size);
	list_each (layer, &entry->layers) {
		if (recall_usage(project, *layer, &usage))
			add_usage(&entry->usage, usage);
		else
			*list_push(&unknown) = *layer;
	}
	if (!unknown.len)
		return;
	r = rebuildable_files_find(&files, project, trash, listed, &unknown, &unreadable);
	layers_close(project);
	list_each (layer, &unknown) {
		usage = measure_layer(project, *layer, &files);
		add_usage(&entry->usage, usage);
		if (r >= 0)
			remember_usage(project, *layer, usage);
	}
}

/* After this moment, only an undo can put a layer that is not marked to use again. */
static int list_and_mark(struct trash_usage *measured, struct project *project, struct marks *used,
			 struct error *err)
{
	const struct trash *trash = &measured->trash;
	int r = trash_list(&measured->trash, project, err);

	if (r < 0 || !trash->len)
		return r;
	measured->entries = xcalloc(trash->len, sizeof(*measured->entries));
	for (size_t i = 0; i < trash->len; i++) {
		struct stat st = { 0 };

		tree_stat(trash->dir, trash->at[i].name, &st);
		measured->entries[i].created = st.st_mtime;
		measured->entries[i].ctime = to_nanoseconds(st.st_ctim);
	}
	mark_sessions(used, project);
	mark_bases(used, project);
	mark_entry(used, project->dir, PROJECT_JOURNAL);
	return 0;
}

int trash_measure(struct trash_usage *measured, struct project *project, struct error *err)
{
	const struct trash *trash = &measured->trash;
	AUTO(marks) counted = { 0 };
	int r = project_lock(project, err);

	if (r < 0)
		return r;
	r = list_and_mark(measured, project, &counted, err);
	project_unlock(project);
	if (r < 0)
		return r;
	for (size_t i = 0; i < trash->len; i++) {
		struct measured_entry *entry = &measured->entries[i];
		AUTO(marks) own = { 0 };

		mark_entry(&own, trash->dir, trash->at[i].name);
		counted.damaged |= own.damaged;
		list_each (layer, &own.layers)
			if (marks_add(&counted, *layer))
				*list_push(&entry->layers) = *layer;
		measure_entry(entry, project, trash, &trash->at[i]);
		add_usage(&measured->total, entry->usage);
	}
	measured->damaged = counted.damaged;
	return 0;
}

/* An undo moves the session out of its entry, which changes the entry's ctime. */
static bool is_unchanged(const struct trash_usage *measured, size_t first)
{
	const struct trash *trash = &measured->trash;

	for (size_t i = first; i < trash->len; i++) {
		struct stat st;

		if (tree_stat(trash->dir, trash->at[i].name, &st) < 0 ||
		    to_nanoseconds(st.st_ctim) != measured->entries[i].ctime)
			return false;
	}
	return true;
}

/* Undo must know that a file is missing on purpose. The entry keeps its age. */
static int mark_as_shed(const struct trash_usage *measured, size_t index, struct marks *layers)
{
	const struct trash *trash = &measured->trash;
	const struct trash_entry *listed = &trash->at[index];
	AUTO(marks) own = { 0 };
	AUTO_FD int dir = -1;
	bool loses_files = false;
	int r;

	if (trash_has(trash, listed, "shed"))
		return 0;
	mark_entry(&own, trash->dir, listed->name);
	list_each (layer, &own.layers)
		loses_files |= marks_have(layers, *layer);
	if (!loses_files)
		return 0;
	dir = tree_open(trash->dir, listed->name, O_PATH | O_DIRECTORY);
	/* The session will come back with the same record, and with fewer files. */
	unlinkat(dir, ENTRY_SESSION "/" SESSION_SUMMARY, 0);
	r = dir < 0 ? dir : tree_symlink("shed", dir, "shed");
	if (r < 0)
		return r;
	return tree_set_mtime(trash->dir, listed->name,
			      measured->entries[index].created * NANOSECONDS);
}

static int remove_file(const struct project *project, const struct rebuildable_file *file)
{
	AUTO_FREE char *path = path_join(file->layer.text, file->path);
	AUTO_FD int parent = tree_open_parent(project->layers, path);
	int r = parent < 0 ? parent : tree_unlink(parent, path_name(path), 0);

	return r == -EISDIR ? project_dispose(project, parent, path_name(path)) : r;
}

static int remove_files(const struct trash_usage *measured, size_t first,
			const struct project *project, const struct rebuildable_files *files)
{
	AUTO(marks) layers = { 0 };
	int r;

	list_each (file, files)
		marks_add(&layers, file->layer);
	for (size_t i = first; i < measured->trash.len; i++) {
		r = mark_as_shed(measured, i, &layers);
		if (r < 0)
			return r;
	}
	list_each (layer, &layers.layers) {
		AUTO_FREE char *name = usage_name(*layer);

		tree_unlink(project->layers, name, 0);
	}
	list_each (file, files) {
		r = remove_file(project, file);
		if (r < 0)
			return r;
	}
	return 0;
}

int trash_shed(const struct trash_usage *measured, size_t first, struct project *project,
	       struct error *err)
{
	const struct trash *trash = &measured->trash;
	AUTO(rebuildable_files) files = { 0 };
	int r = 0;

	if (measured->damaged)
		return 0;
	for (size_t i = first; i < trash->len; i++) {
		if (measured->entries[i].usage.rebuildable)
			r = rebuildable_files_find(&files, project, trash, &trash->at[i],
						   &measured->entries[i].layers, err);
		layers_close(project);
		if (r < 0)
			return r;
	}
	if (!files.len)
		return 0;
	r = project_lock(project, err);
	if (r < 0)
		return r;
	if (!journal_exists(project) && is_unchanged(measured, first))
		r = remove_files(measured, first, project, &files);
	project_unlock(project);
	return r < 0 ? fail(err, -r, "cannot make room in '%s/trash'", quote(project->state_path))
		     : 0;
}
