/* Edits that are in no commit, the agent's and the user's, as git trees among scratch objects. */
#pragma once

#include "history/import.h"

/* edits.c */

/* Files to put into a tree, and paths to take out of it, by their paths in the repository. */
struct tree_edits {
	struct changes files;
	struct deltas entries;	    /* removals, and gitlinks */
	struct strings paths;	    /* for versions to borrow */
	const struct strings *only; /* if set, the sorted paths outside which no edit is added */
	bool needs_filters; /* a filter that fails is an error, even if git would go on without it
			     */
};

void tree_edits_release(struct tree_edits *edits);
/* Adds what the merge base has at a path, unless git is not meant to find a file there. */
int tree_edits_add_base(struct tree_edits *edits, const struct repo_import *import,
			const struct history_import *importer, const char *path, struct error *err);
/*
 * Adds the selected changes. Also adds the files that a commit changed and the agent then changed
 * back: they equal the base's, so they are in no list of changes.
 */
int tree_edits_add_session(struct tree_edits *edits, const struct repo_import *import,
			   const struct history_import *importer, struct error *err);
/* `tree` with the edits, as `git add` would store them. */
int tree_edits_write(struct tree_edits *edits, const struct repo_import *import,
		     const struct oid *tree, struct oid *result, struct error *err);
/* Whether it has a file or a symlink on either side. */
bool change_has_content(const struct change *change);
/* Whether a git commit of the session's files gets this change. */
bool change_goes_to_git(const struct history_import *importer, const struct change *change);

/* users-edits.c */

/* What the user had not committed when the session began, wherever the session's work reaches. */
struct users_edits {
	const struct repo_import *import;
	const struct history_import *importer;
	const struct strings *only;   /* if set, the sorted paths of the only files that count */
	struct oid committed, edited; /* the trees of the base's HEAD, and of the base's files */
	struct inventory inventory;   /* what was staged */
	struct deltas changes;	      /* from `committed` to `edited` */
	struct deltas copies; /* removals of the copies of those files that only commits have */
	struct deltas spared; /* the part of `changes` that is not to be removed */
	struct settlement *settlement; /* if set, a removal goes on where it would stop */
};

/* `commits` are the agent's, whose paths count too. */
int users_edits_read(struct users_edits *users, const struct repo_import *import,
		     const struct history_import *importer, const struct revisions *commits,
		     struct error *err);
void users_edits_release(struct users_edits *users);
/* The tree of a commit of the agent's, without the user's edits. Stops if they cannot be parted. */
int users_edits_remove(const struct users_edits *users, const struct oid *tree, struct oid *result,
		       struct error *err);
/* Fills `spared` with the edits that the user has since put into `commit`, and with gitlinks. */
int users_edits_spare(struct users_edits *users, const struct oid *commit, struct error *err);
/*
 * Makes the commits anew without the user's edits, and sets their `replayed` and `replayed_tree`.
 * A commit that has none keeps its id, and one that has nothing else is dropped.
 */
int users_edits_remove_from_commits(const struct users_edits *users, struct revisions *commits,
				    struct error *err);
/* The tree `had` with all of the user's edits. */
int users_edits_add(const struct users_edits *users, const struct oid *had, struct oid *result,
		    struct error *err);
/* Merges the trees, and takes a conflict to be one with the user's edits. */
int users_edits_merge(const struct users_edits *users, struct three_trees trees, struct oid *result,
		      struct error *err);
/* Says that the work cannot be parted from the user's edits to these paths. */
int users_edits_stop(const struct users_edits *users, const struct strings *paths,
		     struct error *err);

/* tracking.c; all of it is for the project's own repository */

/* Empties `staged`, and keeps in `tracking` the entries that may outlast `git add -A`.
 */
void repo_import_reduce_staged(struct repo_import *import, const struct history_import *importer);
/* Names the edits that neither the checkout nor a git commit gets, and sets `leaves_work`. */
void describe_untracked(struct history *history, const struct repo_import *import,
			struct strings *lines);
/* Whether `git add -A` in the session would leave out what a tree has at `path`. */
bool entry_is_untracked(const struct users_edits *users, const char *path, mode_t mode);
/* Takes such entries out of a tree of the session's files, and gives it the index's modes. */
int tree_follow_tracking(const struct users_edits *users, struct oid *tree, struct error *err);

/* work.c */

/*
 * The tree `onto` with all that the session's files have beyond the tree `had` and the user's
 * edits. If the tree `line` is not NULL, the paths of unselected changes are as it has them. Stops
 * if the work cannot be parted from the user's edits, or if the result lacks a selected change.
 */
int tree_with_work(const struct users_edits *users, const struct oid *had, const struct oid *onto,
		   const struct oid *line, struct oid *result, struct error *err);
