/* Git's lock files: respecting other people's, and leaving none of ours after a kill. */
#pragma once

#include "session/git/repository.h"

/* Each waits a moment for a git command that is under way, and then stops, naming the lock. */
int locks_await(const struct repository *repository, const struct strings *refs, struct error *err);
/* The lock says which project holds it, so taking it again, or after a kill, is no error. */
int index_lock(const struct repository *repository, const char *project, struct error *err);
/* Leaves another's lock alone. */
int index_unlock(const struct repository *repository, const char *project, struct error *err);

/*
 * Removes the locks that a git of ours left if it was killed while it updated these refs. They are
 * those that were made no earlier than `since` and that do not go away when waited for.
 */
void locks_sweep(const struct repository *repository, const struct strings *refs, int64_t since);
