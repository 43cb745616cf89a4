/*
 * What `undo` can reverse: directories named NUMBER-SESSION, of which the highest number is the
 * newest. One holds the session itself as "session" if that ended, and the record "entry" unless
 * it was a plain discard. Every call here needs the project lock, but for trash_list().
 */
#pragma once

#include "session/store/session.h"

/* Whatever the limits on age and size allow. */
#define TRASH_MAX_ENTRIES 100

struct trash_entry {
	char *name;
	uint64_t number;
	const char *session; /* points into `name` */
};

/* The newest first. */
struct trash {
	LIST_OF(struct trash_entry);
	int dir;
};

int trash_list(struct trash *trash, const struct project *project, struct error *err);
void trash_release(struct trash *trash);

/* The name for a new entry. */
ALLOCATOR char *trash_next_name(const struct trash *trash, const char *session);

/* Moves a stopped session to the trash, in a time that does not depend on its size. */
int trash_session(struct project *project, const char *name, struct error *err);
/*
 * Moves the session in the directory `entry` back, under `name` or else a free name like it,
 * which is returned in `restored`.
 */
int trash_restore(struct project *project, int entry, const char *name, char **restored,
		  struct error *err);
