/*
 * Importing a session's git work into the project: commits, branches, tags, stashes, notes and
 * staged files. This covers the project's repository, its submodules and nested repositories. A
 * worktree that the agent added becomes a branch. Changed files are not handled here, but by merge.
 *
 * Git reads what the agent wrote only inside a sandbox, and every object is checked on the host.
 * The user's branches only gain commits. Whatever cannot be imported is named in a notice.
 *
 * A commit makes these calls, and holds the project lock throughout:
 *
 *   history_read_to_land()    fetches the agent's commits into scratch objects
 *   history_check()           plans the new refs and indexes, and stops on a conflict
 *   history_check_onto()      checks --onto
 *   history_check_branches()  stops if files would land on another branch
 *   history_stage()           imports the objects, and writes the plan to the journal
 *   history_accept()          advances the merge bases, if the session is kept
 *
 * The journal then moves the refs together with the files; see git/update.h. A commit of only some
 * paths leaves the history in the session. `status` and `diff` call only history_read(). `sync`
 * calls history_prepare_sync(), history_read() and history_sync().
 */
#pragma once

#include "session/git/diff.h"
#include "session/git/freeze.h"
#include "session/git/object.h"
#include "session/merge/changeset.h"

/* The code of a stop whose hint names a task, to which the caller adds how to enter the session. */
#define ERROR_FIX_INSIDE EUCLEAN

struct history_commit {
	struct oid id;
	char *author, *subject; /* written by the agent, so quote them */
	char *repository;	/* the path of its work tree below the project */
	bool in_other_ref;	/* not on the branch where the agent ended */
};

/* A worktree of the agent's that has work which the project lacks. */
struct history_worktree {
	char *path;	       /* absolute */
	char *branch;	       /* on which the work is to arrive */
	struct deltas changes; /* by its commits and its uncommitted edits together */
};

/* What a commit is asked to do with the work that is in no git commit. Borrows everything. */
struct landing {
	const char *message; /* make it a git commit with this message; or NULL */
	const char *branch;  /* put all work on this branch, and not in the checkout; or NULL */
	bool on_a_branch;    /* the same, on the session's own branch unless `branch` names one */
	bool is_partial;     /* only some paths are asked for, so no commit of the agent's is */
	const struct strings *onto; /* the branches of --onto, or NULL */
	const char *command;	    /* how hints repeat the commit; NULL for a plain one */
};

struct history_import;

/* All zeroes is an empty history, which every call accepts. */
struct history {
	LIST(struct history_commit) commits; /* the oldest first */
	LIST(struct history_worktree) worktrees;
	struct strings notices; /* sentences that say what a commit would do */
	struct strings held;	/* paths inside the commits that need approval, sorted */
	struct strings report;	/* after a commit or a sync: what was done */
	struct strings hints;	/* commands that lead on from the report */
	bool leaves_work;	/* the notices name work that no commit imports */
	bool has_conflict; /* history_check() has stopped on a conflict that a sync would show */
	char *branch;	   /* which gets all of the work in place of the checkout; or NULL */
	bool had_branch;   /* the project has that branch already */
	struct strings released; /* the held changes that it has as they are, sorted */
	struct deltas added; /* after history_check(), if `had_branch`: what that branch gains */
	struct history_import *importer;
};

/*
 * Whether the session has changed a repository, a ref, a worktree or a staged file. This starts no
 * process, and answers true when in doubt.
 */
bool history_is_pending(struct session *session);

/*
 * Reads and describes the history. It starts no process for a session that has never had work in
 * git. A git directory that the agent has ruined is no error here: it gets a notice, and
 * history_check() stops. Borrows `changeset` and `selection`, which has the changes that a commit
 * is to apply, or is NULL for none.
 */
int history_read(struct history *history, struct changeset *changeset,
		 const struct selection *selection, struct error *err);
/*
 * history_read() for a commit. The work goes to a branch if `landing` says so, if it went to one
 * before, or if the session was started from a commit where the user does not stand. Stops if the
 * user's uncommitted edits would get there too. A partial commit that makes no git commit leaves
 * `history` empty.
 */
int history_read_to_land(struct history *history, struct changeset *changeset,
			 const struct selection *selection, const struct landing *landing,
			 struct error *err);
/*
 * After history_check(), if `branch` is set: gives the commit that the branch is to have, before it
 * is signed, and puts its objects into the project's repository. Nothing refers to them yet.
 */
int history_import_tip(const struct history *history, struct oid *tip, struct error *err);
/* The whole name of `branch`, if the work goes on top of others' there; or NULL. */
const char *history_shared_branch(const struct history *history);
/* The whole name of the branch that the session's work was last put on, or NULL. */
const char *session_landed_branch(const struct session *session);
/* history_read() for `branch`: it leaves `history` empty if the work cannot be for one. */
int history_read_branch(struct history *history, struct changeset *changeset, struct error *err);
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
 * Whether the change at this path must stay out of the user's checkout, because it belongs to
 * another branch or an earlier commit has stashed it. Keep the change selected during
 * history_stage(), which saves it in git. Do not plan it, apply it or add it to the merge base.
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
 * do. The user's index is then locked until updates_apply() or updates_revert(), so that no git
 * commit can come between the files and the refs. Revert after a failure too.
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
 * For `sync`, after history_read(). Takes the user's uncommitted edits back out of the agent's
 * branches and index, with whatever cannot be parted from them, unless the new base commits them.
 */
int history_remove_users_edits(struct history *history, struct error *err);

/*
 * For `sync` onto `branch` (a whole name, or NULL), after history_read(). If the session has put
 * work on that branch, `landed` is a commit with just that work, on top of `start`. Otherwise it is
 * null. history_sync() then leaves out the agent's commits that the branch has.
 */
int history_find_landed(struct history *history, const char *branch, struct oid *start,
			struct oid *landed, struct error *err);

/*
 * For `sync`, after history_read() and freeze_project(). Gives the stopped session a new tree
 * "git", in which the agent's commits sit on the project's. The session's newest checkpoint must
 * have its state before the sync. This may move the session's trees, so finish with the changeset's
 * trees first. The caller saves the session.
 */
int history_sync(struct history *history, struct session *session, const struct frozen *frozen,
		 struct error *err);
