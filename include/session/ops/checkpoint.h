/*
 * Checkpoints and forks, made by stacking layers. The caller holds the project lock, and has
 * paused the session if it runs. None of these saves a record, but for fork_session().
 */
#pragma once

#include "session/journal/journal.h"
#include "session/merge/changeset.h"

/* The checkpoints that `sync` and `rollback` take for safety. Earlier ones get a number. */
#define BEFORE_SYNC "before-sync"
#define BEFORE_ROLLBACK "before-rollback"

/* The notes that a rollback leaves alone: the last run's flags, and what `session allow` added. */
#define FLAGS_NOTE "flags"
#define ALLOWED_HOSTS_NOTE "allowed-hosts"

/* What the session is now, in layers that nothing will write to. May give it new uppers. */
int snapshot_take(struct session *session, struct snapshot *snapshot, struct error *err);

bool checkpoint_is_automatic(const struct checkpoint *checkpoint);
/* A NULL label means the newest that the user took. NULL if there is none. */
struct checkpoint *checkpoint_find(const struct session *session, const char *label);
/* A NULL label gets a number. The new one is the session's last. */
int checkpoint_take(struct session *session, const char *label, struct error *err);
/* For a stopped session. What was committed since stays in the merge base. */
int checkpoint_restore(struct session *session, const char *label, struct error *err);

int fork_session(struct session *session, const char *name, struct error *err);
/*
 * A commit lands some of what the session's forks also have. This adds that to their merge bases,
 * as it was when they parted, so that their own commits bring only what they did since.
 */
int forks_accept(const struct changeset *changeset, const struct selection *selection,
		 struct journal *journal, struct error *err);
/* After a sync, a rollback or a discard of paths, what it has in common with them is not known. */
void forks_forget(struct session *session);
