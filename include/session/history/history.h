/*
 * A session's git history, and its way home. Files are merged apart from this: here are only the
 * objects, the refs and the index, of the project's repository, its submodules and the nested
 * ones. A worktree that the agent added comes home as a branch.
 *
 * A commit of all ordinary changes goes: history_read(), history_check(), history_stage(), the
 * files, history_apply(). A commit of only some leaves the history in the session, and calls none
 * of these. The caller holds the project lock from the reading on.
 */
#pragma once

#include "session/git/diff.h"
#include "session/git/freeze.h"
#include "session/git/object.h"
#include "session/merge/changeset.h"

struct history_commit {
	struct oid id;
	char *author, *subject; /* the agent's words */
	char *repository;	/* the path of its work tree below the project */
	bool aside;		/* not on the branch where the agent ended */
};

/* A worktree of the agent's that has work which the project lacks. */
struct history_worktree {
	char *path;	       /* absolute */
	char *branch;	       /* on which the work is to arrive */
	struct deltas changes; /* by its commits and its uncommitted edits together */
};

struct history_import;

/* All zeroes is a history with nothing in it, which every call accepts. */
struct history {
	LIST(struct history_commit) commits; /* the oldest first */
	LIST(struct history_worktree) worktrees;
	struct strings notices; /* what a commit would do, and what to know of it, as phrases */
	struct strings held;	/* paths inside the commits that need approval, sorted */
	struct strings report;	/* after history_stage() or history_sync(): what was done */
	struct strings hints;	/* and commands that lead on from there */
	bool leaves_work;	/* the notices name files or commits that no commit brings home */
	struct history_import *importer;
};

/*
 * Whether the session's repositories, refs, worktrees or staged files differ from its base's.
 * Starts no process, and errs towards true.
 */
bool history_is_pending(struct session *session);

/*
 * Starts no process unless history_is_pending(). A git directory that the agent has ruined is no
 * error here: it gets a notice, and history_check() stops. Borrows `changeset`, and the changes
 * that a commit is to apply: NULL for none.
 */
int history_read(struct history *history, struct changeset *changeset,
		 const struct selection *selection, struct error *err);
/* history_read() for summaries: it leaves `history` empty unless the agent has worktrees. */
int history_read_worktrees(struct history *history, struct changeset *changeset, struct error *err);
/* The number of changed files in all of `worktrees`. */
size_t history_count_worktree_files(const struct history *history);
/* Appends the patch of one of `worktrees`. `path` is a path in the worktree, or NULL for all. */
int history_worktree_patch(const struct history *history, const struct history_worktree *shown,
			   const char *path, struct buffer *out, struct error *err);
/* Whether a commit would change no ref and no index. There may be notices all the same. */
bool history_is_empty(const struct history *history);
/* Appends patches of what no changed file shows: the agent's worktrees, and its notes. */
int history_patches(const struct history *history, struct buffer *out, struct error *err);
/* Appends the patch of each new commit that changes a path of the project. */
int history_show_path(const struct history *history, const char *path, struct buffer *patches,
		      struct error *err);
void history_release(struct history *history);

/*
 * Whether a change at this path of the project belongs to another branch than the user's. Leave
 * it selected until history_stage() has saved it in git, but neither plan nor apply it, nor add it
 * to the merge base. It then counts as brought home.
 */
bool history_keeps_out(const struct history *history, const char *path);

/*
 * Stops on a conflict, on a held path in a commit that `allowed` (absolute paths) does not cover,
 * on a rebase or the like on either side, and on a git lock. Changes nothing. Call it after
 * changeset_select().
 */
int history_check(struct history *history, const struct strings *allowed, struct error *err);

/*
 * Stops if a selected change was begun on one branch and would land on another, unless `onto` names
 * that one; it may be NULL. For every commit, once what is kept out has been deselected.
 */
int history_check_branches(const struct changeset *changeset, const struct selection *selection,
			   const struct strings *onto, struct error *err);

/*
 * Imports the objects, and durably writes the file "git" in `journal`, unless there is nothing to
 * do. From here until history_apply() or history_revert() the user's index is locked, so that no
 * git commit can come between the files and the refs. Revert after a failure too.
 */
int history_stage(struct history *history, int journal, struct error *err);
/* The same for the reverse of the finished commit whose journal was `done`. May stop. */
int history_stage_undo(const struct project *project, int done, int journal, struct error *err);

/*
 * After history_stage(): adds what has landed in git to the session's merge bases, and pushes the
 * new layers on `stacked`, so that `undo` can take them off. The caller saves the session.
 */
int history_accept(struct history *history, struct stack *stacked, struct error *err);

/*
 * Stops if `onto` names a branch that the user is not on, or one that the session's commits would
 * not go to. `onto` may be NULL. For every commit, even one that has not read the history.
 */
int history_check_onto(const struct history *history, const struct changeset *changeset,
		       const struct strings *onto, struct error *err);

/*
 * For `sync`, after its checkpoint and before the changes are loaded. Work that has landed on a
 * branch which the user is not on becomes a change again, because the new base will lack it.
 */
int history_prepare_sync(struct session *session, struct error *err);

/*
 * After history_stage(): a layer that says what has landed, and the name of the tree on whose
 * merge base it goes, just as accepted bytes do. `undo` takes it off. False if there is no more.
 */
bool history_take_layer(struct history *history, const char **tree, struct id *layer);

/*
 * For `sync`, after history_read() and freeze_project(): gives the stopped session a new tree
 * "git", in which its commits sit on the project's. May move the session's other trees, so call it
 * when done with `changeset`'s. The caller saves the session.
 */
int history_sync(struct history *history, struct session *session, const struct frozen *frozen,
		 struct error *err);
