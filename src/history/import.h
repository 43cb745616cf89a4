/* The state of an import, which the files behind history.h share. */
#pragma once

#include "history/scan.h"
#include "session/git/config.h"
#include "session/git/confined.h"
#include "session/git/replay.h"
#include "session/git/update.h"
#include "session/history/history.h"

#define KEPT_REFS "refs/sessions/"
/* How many numbered names to try for a ref whose name is taken. */
#define NAME_ATTEMPTS 1000

/* What happens to the branch that the agent ended on. Only the first two actions move it. */
enum branch_action {
	BRANCH_FORWARD,	  /* it is made, or fast-forwarded */
	BRANCH_REPLAY,	  /* the user has moved it, so the agent's commits are replayed on top */
	BRANCH_STAY,	  /* the agent has not moved it */
	BRANCH_REWRITTEN, /* the agent has dropped commits that the user's branch has */
	BRANCH_DETACHED,  /* the agent ended on no branch */
	BRANCH_GONE,	  /* the user has deleted it */
	BRANCH_TAKEN,	  /* the user has made another branch of that name */
	BRANCH_IN_USE,	  /* it is checked out in a work tree that this commit does not touch */
};

/* State for importing one of the agent's worktrees as a branch of the project. */
struct worktree_import {
	const struct worktree *found;
	struct worktree_snapshot snapshot;
	char *branch;	  /* the whole name; NULL if the project has all of the work already */
	struct oid start; /* the commit that the work builds on */
};

/* State for importing one repository's commits into the project. */
struct repo_import {
	const struct repo *repo;
	struct source source;
	char *path;		       /* of its work tree on the host */
	struct repository *repository; /* NULL if the commit is to make it */
	struct git_config config;
	char *scratch;	      /* a directory on the host */
	char *snapshots;      /* a directory in `scratch`, for the worktrees' new objects */
	struct merger merger; /* its git has the session's objects, and writes only to `scratch` */

	/* The refs in the merge base, in the session, and in the project now. */
	struct refs base, own, project;
	struct oids known;     /* the base's tips that the project still has */
	struct oids former;    /* the base's tips, and the purged commits that a sync has seen */
	struct oids purged;    /* the commits that `former` leads to, and no ref of the project */
	struct oids upstream;  /* in a new repository: the tips of its remote branches */
	struct buffer shallow; /* in a new repository: the text of its file "shallow" */
	struct strings linked_branches; /* checked out in the user's linked worktrees */

	struct revisions branch_commits; /* the agent's commits on the branch that it ended on */
	struct revisions other_commits;	 /* those in its other branches, tags and stashes */
	struct deltas net;		 /* from the base's HEAD to the session's */
	struct strings absorbed; /* paths that they change, and the user had not committed */
	struct strings unseen;	 /* paths where HEAD has other content than the file */
	LIST(struct worktree_import) worktrees;

	struct deltas staged;	    /* what the agent has staged on top of its HEAD */
	struct strings staged_held; /* the paths in `staged` that need approval */
	struct deltas tracking;	    /* the part of `staged` that a new git commit may get */
	struct deltas staging;	    /* the part of `staged` that goes into the user's index */

	/* The newest stash that an earlier commit of the session made, or null; and its edits. */
	struct oid last_stash, last_stash_parent;
	struct deltas stashed;

	enum branch_action branch_action;
	struct oid from, onto;	 /* where that branch is in the base, and in the project */
	bool keeps_out;		 /* the changed files are for another branch than the user's */
	bool nested_out;	 /* it is a submodule of a repository that has `keeps_out` */
	bool was_kept_out;	 /* an earlier commit moved the merge base to such a branch */
	bool to_branch;		 /* `own` is on the branch that gets all work; see land-branch.c */
	bool joins_own_work;	 /* a sync moves it onto a branch that has its earlier work */
	bool commits_edits;	 /* the uncommitted edits become a commit on top of the agent's */
	struct oid edits_commit; /* that commit, or one of a resolution; or null */
	struct oid tip;		 /* where the branch is to go; null until it is worked out */
	struct oid index_tree;	 /* the tree of the next index, if that took a merge */
	struct update update;
};

/* State for importing all of a session's repositories. */
struct history_import {
	struct project *project;
	struct changeset *changeset;
	const struct changes *changes; /* of the project's tree */
	const struct selection *selection;
	struct landing landing;
	bool is_commit; /* and not a status or a sync */
	struct git_scan scan;

	/* For each tree: a layer that has a copy of its refs and indexes, and that over its base.
	 */
	struct id ref_layers[SCANNED_TREES];
	struct stack ref_stacks[SCANNED_TREES];
	struct id scratch; /* a layer that holds each repository's `scratch` */

	LIST(struct repo_import) repos; /* each after those inside it */
	struct strings ignored;	    /* work trees of the repositories that stay in the session */
	struct strings saved_edits; /* the next value of NOTE_GIT_SAVED_EDITS */
	struct aliases aliases;	    /* the new ids of replayed commits */
	struct git_queries *queries;
	struct policy *policy;	/* NULL if no repository was read */
	bool is_stuck;		/* a commit of the agent's cannot be replayed */
	bool has_conflict;	/* see struct history */
	char *problem;		/* why the history cannot be read, or NULL */
	const char *unfinished; /* an operation such as "a rebase", or NULL */
};

/* history.c */

/* The import of the project's own repository, or NULL if that is new or was not read. */
struct repo_import *history_import_top(const struct history_import *importer);
/* Whether git ignores the change's path, even if the change is held. */
bool change_is_ignored(const struct change *change);
/* Whether any changed file of the repository stays out of the user's checkout. */
bool repo_import_keeps_edits_out(const struct repo_import *import,
				 const struct history_import *importer);

/* read.c */

/* Fills in everything down to `branch_action`. */
int repo_import_read(struct repo_import *import, struct history_import *importer,
		     struct error *err);
/* Fills `branch_commits` and `other_commits` anew. */
int repo_import_read_commits(struct repo_import *import, struct error *err);
void repo_import_release(struct repo_import *import);
/* Puts a file of ours beside the copy of the session's refs. */
int repo_import_put_file(const struct repo_import *import, const struct history_import *importer,
			 const char *dir, const char *name, const char *text, struct error *err);
/* The ref that the agent ended on: a branch, or "HEAD". */
const char *repo_import_target(const struct repo_import *import);
/* Whether the agent has made or moved this branch or tag. */
bool repo_import_keeps(const struct repo_import *import, const struct ref *ref);
/* The same for a ref of notes, and for a stash. */
bool repo_import_keeps_notes(const struct repo_import *import, const struct ref *ref);
bool repo_import_keeps_stash(const struct repo_import *import, const struct oid *stash);

/* compare.c */

/* Fills `net`, `absorbed`, `unseen` and the merger's `absorbed_edits`. */
int repo_import_compare(struct repo_import *import, const struct history_import *importer,
			struct error *err);
/* Names the user's uncommitted edits that the agent's new commits have. */
void describe_absorbed(const struct repo_import *import, const struct history_import *importer,
		       struct strings *lines);
/* Whether a file has the content of a blob, or the content that an LFS pointer stands for. */
bool version_is_blob(const struct version *file, enum hash_kind hash, const struct oid *blob);
/* Whether the session's file has the content of the delta's new side. */
bool repo_import_shows(const struct repo_import *import, const struct history_import *importer,
		       const struct delta *delta);

/* branch-action.c */

/* Sets `branch_action` and `keeps_out`, by the refs in `project`. */
int repo_import_choose_action(struct repo_import *import, const struct history_import *importer,
			      struct error *err);
/* Sets `onto`, and marks the commits that `onto` has already as landed. */
int repo_import_set_onto(struct repo_import *import, const struct history_import *importer,
			 struct oid onto, struct error *err);
/* Whether the session's HEAD descends from `onto`. */
bool repo_import_is_ahead(const struct repo_import *import);
/* Why the branch cannot move, as a clause; or NULL. */
const char *repo_import_obstacle(const struct repo_import *import);
/* Appends sentences for the branch action, unless there is nothing to say. */
void repo_import_describe(const struct repo_import *import, struct strings *lines);

/* land.c */

/* Whether even a plain commit may put the work on a branch. */
bool session_may_be_for_branch(const struct session *session);
/* Whether a commit may have to make git commits. This starts no process. */
bool history_import_may_land(const struct history_import *importer);
/* Prepares those git commits. Returns 1, or 0 if the commit turns out to be a plain one. */
int history_import_land(struct history *history, struct error *err);
/* The whole name of the branch that is to get all of the work, or NULL for none. */
char *repo_import_choose_branch(const struct repo_import *import,
				const struct history_import *importer);
/* Whether the work goes on top of others' on such a branch, which a sync can then bring in. */
bool repo_import_shares_branch(const struct repo_import *import,
			       const struct history_import *importer);
/* Stops if the branch action leaves the new git commits no place. */
int repo_import_check_landing(const struct repo_import *import, struct error *err);
/*
 * Moves `tip` to a new commit of the agent's uncommitted edits: those at the sorted paths `only`,
 * or all if that is NULL. Returns 1, or 0 if there are none.
 */
int repo_import_commit_edits(const struct repo_import *import,
			     const struct history_import *importer, const struct strings *only,
			     const char *message, bool sign, struct oid *tip, struct error *err);

/* resolution.c */

/* Remembers where a sync onto `head` took the agent's lines in place of the project's. */
void repo_import_note_settled(const struct repo_import *import, const struct strings *settled,
			      const struct oid *head, struct session *session);
/*
 * Lists the index entries by which git knows the conflicts whose markers are in the session's
 * files, and adds their objects to `range`. `commits` are the old base, the new one, and the
 * replayed tip.
 */
int repo_import_list_conflicts(const struct repo_import *import, const struct session *session,
			       const struct oid commits[3], struct buffer *entries,
			       struct buffer *range, struct error *err);
/* Stops if the commits would land without the resolution of those conflicts. */
int repo_import_check_resolution(const struct repo_import *import,
				 const struct history_import *importer, struct error *err);
/* repo_import_commit_edits() for that resolution. */
int repo_import_commit_resolution(const struct repo_import *import,
				  const struct history_import *importer, bool sign, struct oid *tip,
				  struct error *err);

/* land-branch.c */

/* Makes the import look as if the agent had committed its work, and only that, on `branch`. */
int repo_import_land_on_branch(struct repo_import *import, const struct history_import *importer,
			       const char *branch, struct error *err);
/* Marks as landed the agent's commits that `onto` has under other ids. */
int repo_import_mark_twins(struct repo_import *import, struct error *err);
void repo_import_remember_branch(const struct repo_import *import, struct session *session);

/* worktree.c */

/* Makes commits of the worktrees' uncommitted edits. Call it before objects are fetched. */
int repo_import_snapshot(struct repo_import *import, const struct history_import *importer,
			 struct error *err);
/* Gives each worktree a branch, by the refs that the project has now. */
int repo_import_name_branches(struct repo_import *import, const struct history_import *importer,
			      struct error *err);
/* Whether one of the agent's worktrees is on this branch. */
bool repo_import_has_worktree_on(const struct repo_import *import, const char *ref);
int describe_worktrees(struct history *history, struct repo_import *import, struct error *err);
/* Names what no branch takes, such as ignored files, and sets `leaves_work` if it is work. */
void describe_worktree_leftovers(struct history *history, const struct repo_import *import,
				 struct strings *lines);
int write_worktree_patches(const struct repo_import *import, struct buffer *out, struct error *err);
/* Adds the worktrees' branches to the update. */
int plan_worktrees(struct history *history, struct repo_import *import, struct error *err);

/* staged.c */

/* Narrows `staged` from all changed index entries to those that differ from the agent's HEAD. */
int repo_import_read_staged(struct repo_import *import, struct error *err);
void describe_staged(struct history *history, struct repo_import *import);
/* Lists the entries of `staged` that are not held, or are approved. */
void repo_import_approved_staged(const struct repo_import *import,
				 const struct history_import *importer, struct deltas *approved);
/* Adds `staged` to the update, except where the user has changed the same entries. */
void plan_staged(struct history *history, struct repo_import *import);

/* notes.c */

/* Makes a commit that adds the agent's notes in one ref to those that `target` has there. */
int repo_import_merge_notes(const struct repo_import *import, const struct history_import *importer,
			    const struct ref *notes, const struct refs *target, struct oid *merged,
			    struct error *err);
int repo_import_check_notes(const struct repo_import *import, struct error *err);
void describe_notes(const struct repo_import *import, struct strings *lines);
int write_notes_patches(const struct repo_import *import, struct buffer *out, struct error *err);
/* Adds the merged notes to the update. */
int plan_notes(struct history *history, struct repo_import *import, struct error *err);

/* purged.c */

/* Fills `purged`. */
int repo_import_find_purged(struct repo_import *import, struct error *err);
/* Replays the commits below `tip` that descend from a purged one. A purged `tip` becomes null. */
int repo_import_avoid_purged(const struct repo_import *import,
			     const struct history_import *importer, bool sign, struct oid *tip,
			     struct error *err);
void describe_purged(const struct repo_import *import, struct strings *lines);
/* Appends the purged commits that the agent's commits and refs build on. */
void repo_import_list_purged(const struct repo_import *import, struct strings *ids);

/* stash.c */

/* Makes a stash of the edits that are kept out. `stash` is null if there are none. */
int repo_import_stash(const struct repo_import *import, const struct history_import *importer,
		      struct oid *stash, struct error *err);
/* Fills `last_stash`, `last_stash_parent` and `stashed`. */
int repo_import_read_stash(struct repo_import *import, const struct history_import *importer,
			   struct error *err);
/* Whether the last stash has exactly this change, and the agent has not committed it since. */
bool repo_import_has_stashed(const struct repo_import *import, const struct change *change);
/* The ref below refs/sessions that points to a commit in the project, or NULL. */
const char *repo_import_kept_ref(const struct repo_import *import, const struct oid *commit);
/* Records that `commit` holds the edits that the agent had not committed on top of `parent`. */
void remember_saved_edits(struct history_import *importer, const struct oid *commit,
			  const struct oid *parent);
/* Whether `commit` was recorded that way. Only then is `parent` set. */
bool recall_saved_edits(const struct history_import *importer, const struct oid *commit,
			struct oid *parent);

/* describe.c */

/* Fills the history's commits, worktrees, held paths and notices. */
int history_describe(struct history *history, struct error *err);
/* Adds to the report what stays in the session. */
void describe_left_behind(struct history *history);
/* Whether a change in git needs approval, by policy or because the changed file at `path` is held.
 */
bool delta_is_held(const struct history_import *importer, const struct changes *changes,
		   const char *path, const struct delta *delta);

/* check.c */

/* Stops if the history could not be read, or the agent is in the middle of a rebase or merge. */
int history_import_require_readable(const struct history_import *importer, struct error *err);
/* Works out `tip` if need be, and fills `update` anew. Stops on a conflict. */
int repo_import_plan(struct repo_import *import, struct history_import *importer, bool sign,
		     struct error *err);

/* kept-refs.c */

/* Adds the refs below refs/sessions to the update. */
int plan_kept_refs(struct history *history, struct repo_import *import, struct error *err);

/* stage.c */

/* Copies the new LFS objects into a common directory, or into a layer that stands for one. */
int repo_import_copy_lfs(const struct repo_import *import, const struct history_import *importer,
			 int common_dir, struct error *err);

/* messages.c */

/* Appends a sentence, which names the repository unless that is the project's own. */
PRINTF(3, 4)
void repo_import_say(const struct repo_import *import, struct strings *lines, const char *template,
		     ...);
/* The same with a list of paths at its end. Appends nothing if there are no paths. */
PRINTF(4, 5)
void repo_import_say_paths(const struct repo_import *import, struct strings *lines,
			   const struct strings *paths, const char *template, ...);
/* Appends the hint "'git COMMAND REF' PURPOSE". */
void repo_import_suggest(const struct repo_import *import, struct history *history,
			 const char *command, const char *ref, const char *purpose);
/* Appends the first few paths, as in " a, b and 3 more". */
void add_path_list(struct buffer *line, const struct strings *paths);
/* Appends the first few paths below `dir`, each on an indented line. */
void add_paths(struct buffer *out, const char *dir, const struct strings *paths);
/* Appends a path of the project as a shell word that names it from the current directory. */
void add_path_word(struct buffer *out, const struct history_import *importer, const char *path);
/* Adds to the error's hint the command that commits only the files, if there are any. */
int history_import_offer_files(const struct history_import *importer, struct error *err);
/* The same for a `command` that has options already. */
int offer_files_with(const struct history_import *importer, const char *command, struct error *err);
/* Sets the error's hint to the command that approves these held paths. */
int offer_to_allow(const struct history_import *importer, const struct strings *paths,
		   struct error *err);
