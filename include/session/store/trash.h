/*
 * What `undo` can reverse: directories named NUMBER-SESSION. The highest number is the newest, and
 * the sessions of one `discard` share a number. An entry holds the session itself as "session" if
 * that ended, the record "entry" unless it was a plain discard, and "shed" once it has lost files
 * that can be rebuilt. Every call here that changes the trash needs the project lock.
 */
#pragma once

#include "session/store/session.h"

struct trash_entry {
	char *name;
	uint64_t number;
	const char *session; /* points into `name` */
};

/* The newest first. */
struct trash {
	LIST_OF(struct trash_entry);
	bool listed; /* by trash_list(), which sets `dir` */
	int dir;     /* negative if there is no trash yet */
};

int trash_list(struct trash *trash, const struct project *project, struct error *err);
void trash_release(struct trash *trash);

/* Whether the entry holds a file of this name, such as "session". */
bool trash_has(const struct trash *trash, const struct trash_entry *entry, const char *name);
/* Loads the session that an entry holds, to be read only. */
int trash_open_session(struct session *session, struct project *project, const struct trash *trash,
		       const struct trash_entry *entry);

/* The newest entry that holds a session of this name, or NULL. */
const struct trash_entry *trash_find(const struct trash *trash, const char *session);

/* Makes the next entry, and opens it. */
int trash_add(const struct project *project, const struct trash *trash, const char *session);
/* The name for a new entry. */
ALLOCATOR char *trash_next_name(const struct trash *trash, const char *session);

/*
 * Moves a stopped session to the trash, in a time that does not depend on its size. Those that are
 * moved with one listing of the trash are undone together.
 */
int trash_session(struct project *project, const struct trash *trash, const char *name,
		  struct error *err);
/* Removes an entry for good, at once; its layers are left to gc. */
int trash_remove(const struct project *project, const struct trash *trash,
		 const struct trash_entry *entry, struct error *err);
/*
 * Moves the session in the directory `entry` back, under `name` or else a free name like it,
 * which is returned in `restored`.
 */
int trash_restore(struct project *project, int entry, const char *name, char **restored,
		  struct error *err);
