/* Making commits anew on another parent, or with a signature. Merges stay merges. */
#pragma once

#include "session/git/revisions.h"
#include "session/git/trees.h"
#include "session/store/project.h"

struct replay {
	const struct merger *merger;
	struct revisions *line;
	/* What descends from `from`, or from a landed commit, is to descend from `onto`. */
	struct oid from, onto;
	bool in_place; /* it does so already */
	bool sign;

	/* After a conflict: the commit, its paths, and in `tip` what it would have followed. */
	const struct revision *stuck;
	struct strings conflicts;
	struct oid tip;
};

/* A commit that changes nothing any more is dropped. One that needs no change keeps its id. */
int replay_run(struct replay *replay, const struct oid *tip, struct error *err);
void replay_release(struct replay *replay);
/* Commits `replayed_tree` with the revision's author and message, and sets `replayed`. */
int revision_write(const struct merger *merger, struct revision *revision,
		   const struct oids *parents, bool sign, struct error *err);
/* Makes a new commit in the user's name, as `git commit` would. Null parents are passed over. */
int commit_as_user(const struct merger *merger, const struct oid *tree, const struct oids *parents,
		   const char *message, bool sign, struct oid *commit, struct error *err);
/* Adds the new ids, and sorts. */
void aliases_add_line(struct aliases *aliases, const struct revisions *line);

/*
 * The store remembers recent replays, so that what forks share lands once. A new id counts only
 * while the branch has it, so nothing need be forgotten when a commit fails or is undone. They
 * are recalled unsorted, and a commit may have several.
 */
void aliases_recall(const struct project *project, struct aliases *aliases);
int aliases_remember(const struct project *project, const struct aliases *aliases,
		     struct error *err);
