/* Finding what can be rebuilt in the layers of an entry of the trash. */
#pragma once

#include "session/store/trash.h"

/* A file, or a directory with all that it holds. */
struct rebuildable_file {
	struct id layer;
	char *path;
	uint64_t size;
};

struct rebuildable_files {
	LIST_OF(struct rebuildable_file);
};

/*
 * Appends those in `layers`, by the ignore rules and the index of the entry's session. An entry
 * without a session has none, and a git repository is never among them.
 */
int rebuildable_files_find(struct rebuildable_files *files, struct project *project,
			   const struct trash *trash, const struct trash_entry *listed,
			   const struct stack *layers, struct error *err);
void rebuildable_files_release(struct rebuildable_files *files);
