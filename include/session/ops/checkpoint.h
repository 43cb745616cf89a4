/*
 * Checkpoints and forks. Both record a session as it is now by sealing its layers, which then never
 * change and can be shared. The caller holds the project lock.
 */
#pragma once

#include "session/journal/journal.h"
#include "session/merge/changeset.h"

/* The checkpoints that `sync` and `rollback` take for safety. Earlier ones get a number. */
#define BEFORE_SYNC "before-sync"
#define BEFORE_ROLLBACK "before-rollback"

/*
 * Records the session in layers that nothing will write to. A stopped session may get new upper
 * layers. The caller has paused a running session, and saves the session afterwards.
 */
int snapshot_take(struct session *session, struct snapshot *snapshot, struct error *err);

/* A NULL label means the newest that the user took. NULL if there is none. */
struct checkpoint *checkpoint_find(const struct session *session, const char *label);
/* The error for a label that checkpoint_find() did not find. */
int checkpoint_refuse_missing(const struct session *session, const char *label, struct error *err);
/* snapshot_take(), as the session's last checkpoint. A NULL label gets a number. */
int checkpoint_take(struct session *session, const char *label, struct error *err);
/* `session checkpoint`: checks the label, pauses the session, takes the checkpoint and saves. */
int checkpoint_create(struct session *session, const char *label, struct error *err);
/* `session rollback`. Changes that were committed since the checkpoint stay in the merge base. */
int checkpoint_restore(struct session *session, const char *label, struct error *err);

/* `session fork`. Pauses a running session meanwhile, and saves both sessions. */
int fork_session(struct session *session, const char *name, struct error *err);
/*
 * A session and its fork share the changes from before the fork. When a commit applies those, this
 * adds them to the merge base of each fork, so that they are applied only once.
 */
int forks_accept(const struct changeset *changeset, const struct selection *selection,
		 struct journal *journal, struct error *err);
/* Call it after a sync, a rollback or a discard of paths: the shared changes are then unknown. */
void forks_forget(struct session *session);
