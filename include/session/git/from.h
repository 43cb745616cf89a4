/*
 * Starting a session from a commit, and not from the user's checkout.
 *
 * The project is frozen as ever. One more layer on the files, and one on the git directory, then
 * make the base a clean checkout of the commit. What the commit's own rules ignore stays, so
 * packages and build output are there. The layers hold only what differs, and are shared by the
 * sessions that start from the same commit while the project stands still.
 *
 * Call from_resolve(), then freeze_project(), which so finds the commit's objects, and then
 * from_apply(). from_remember() lets a later sync follow the same ref.
 */
#pragma once

#include "session/git/freeze.h"

/* All zeroes means the user's checkout, which every call accepts. */
struct from {
	char *ref; /* the whole name of a branch or a remote branch, or "HEAD"; otherwise NULL */
	struct oid commit;
	char *branch; /* the whole name of the branch that the session is on; NULL if detached */
};

/* `name` is any of git's ways to name a commit, or NULL. `repository` may be NULL. */
int from_resolve(struct from *from, const struct repository *repository, const char *name,
		 struct error *err);
/*
 * Where the session's ref is now. If it is gone, where it was. A branch that the last commit did
 * not get onto takes the ref's place.
 */
int from_recall(struct from *from, const struct repository *repository,
		const struct session *session, struct error *err);
/* The caller holds the project lock. */
int from_apply(const struct from *from, struct frozen *frozen, struct project *project,
	       const struct repository *repository, const struct settings *settings,
	       struct error *err);
void from_remember(const struct from *from, struct session *session);
void from_release(struct from *from);
