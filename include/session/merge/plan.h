/*
 * The three-way merge of a change list into a target, computed before anything is touched.
 *
 * For each path, the planner compares the merge base, the session and the target, which is usually
 * the project. The result is a list of edits to the target, and a list of conflicts. For example,
 * if the session changed line 1 of a file and the target changed line 9, the plan has one edit with
 * both changes. If both changed line 1, the plan has a conflict.
 */
#pragma once

#include "session/merge/changeset.h"

enum strategy {
	STRATEGY_STOP,
	STRATEGY_MARKERS, /* where markers cannot be written, both versions are kept */
	STRATEGY_PROJECT,
	STRATEGY_SESSION,
};

struct conflict {
	char *path;	       /* in the target */
	char *reason;	       /* "both changed lines 40-52" */
	struct change *change; /* the session's side */
	struct version target; /* the other side */
	/* Of a conflict between files: what both sides started from, and the session's. */
	struct version base, session;
	bool textual; /* markers can show it */
	/* STRATEGY_SESSION cannot settle it: it would destroy what the session never saw. */
	bool keeps_project;
};

struct plan {
	/* From what the target has now to what it shall have. */
	struct changes edits;
	/* Also those that `strategy` settled. */
	LIST(struct conflict) conflicts;
	/* The paths of the changes that were merged with one of the target's, sorted. */
	struct strings merged;
	struct strings yielded; /* for a sync: ignored directories where the target's files won */
	struct strings names;	/* what the versions above borrow */
	bool unmerged;		/* the conflicts are left in the project, for the user to resolve */
	bool is_live;		/* the target is a real directory, as in plan_commit() */
	int root;		/* that directory; open only if `is_live` */
};

/* Ends the name under which the session's version is kept beside the project's. */
#define ASIDE_SUFFIX "~session"

struct plan_options {
	enum strategy strategy;
	bool for_sync; /* the result is the session's, and the agent is to resolve it */
	bool forecast; /* a dry run that may go by files' times, and lists no edits */
	bool dry_run;  /* store no merged content: the edits can be shown but not applied */
};

/*
 * Plans the selected changes of `tree` onto its real directory. Conflicts are no error, but it
 * stops if STRATEGY_SESSION meets one that it cannot settle.
 */
int plan_commit(struct plan *plan, struct changeset *changeset, struct tree_changes *tree,
		const struct selection *selection, const struct plan_options *options,
		struct error *err);
/* Plans them onto any view. A live directory is a view of one layer. */
int plan_onto(struct plan *plan, struct changeset *changeset, struct tree_changes *tree,
	      const struct selection *selection, const struct view *target,
	      const struct plan_options *options, struct error *err);
void plan_release(struct plan *plan);
