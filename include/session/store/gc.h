/*
 * Garbage collection, by mark and sweep. The mark_*() calls collect the layers that records name.
 * gc_sweep() moves all other layers to the garbage, and gc_empty() deletes the garbage.
 */
#pragma once

#include "session/store/flush.h"
#include "session/store/layer.h"

/* Ends the name of the file that remembers the size of a layer in the trash. */
#define USAGE_SUFFIX ".usage"

/* What the records read so far refer to. */
struct marks {
	struct stack layers;
	size_t sorted; /* how many layers there were when they were last sorted */
	struct write_epochs write_epochs;
	bool damaged; /* some record could not be read, so anything may be in use */
};

void marks_release(struct marks *marks);
bool marks_have(struct marks *marks, struct id layer);
/* Returns true if the layer was not marked before. */
bool marks_add(struct marks *marks, struct id layer);
/* Each adds what some records refer to. A running session's write epoch is left out. */
void mark_record(struct marks *marks, int dir, const char *path);
void mark_sessions(struct marks *marks, const struct project *project);
void mark_bases(struct marks *marks, const struct project *project);
/* `path` is the journal, or an entry of the trash. */
void mark_entry(struct marks *marks, int dir, const char *path);
void mark_undo(struct marks *marks, const struct project *project);

/*
 * Drops the bases that no session shares and that were last used before `idle_since`, in seconds,
 * and makes garbage of all that nothing needs. No other process may have the project pinned.
 */
int gc_sweep(struct project *project, int64_t idle_since, struct error *err);
/* Deletes the garbage. Needs no lock. Adds its size to `freed`, unless that is NULL. */
int gc_empty(const struct project *project, uint64_t *freed, struct error *err);
