/* What the files behind history.h share. */
#pragma once

#include "history/scan.h"
#include "session/git/config.h"
#include "session/git/confined.h"
#include "session/git/replay.h"
#include "session/git/update.h"
#include "session/history/history.h"

/* What becomes of the branch on which the agent ended. Only the first two move it. */
enum branch_action {
	BRANCH_FORWARD,
	BRANCH_REPLAY,
	BRANCH_STAY,	  /* it is where it began */
	BRANCH_REWRITTEN, /* it has lost commits that the user's has */
	BRANCH_DETACHED,  /* there is none */
	BRANCH_GONE,	  /* the user has deleted it */
	BRANCH_TAKEN,	  /* the project has got another of that name */
	BRANCH_IN_USE,	  /* a work tree that this commit does not touch has it checked out */
};

/* State for bringing one of the agent's worktrees to a branch of the project. */
struct worktree_import {
	const struct worktree *found;
	struct worktree_snapshot snapshot;
	char *branch;	  /* the whole name; NULL if the project has all of the work already */
	struct oid start; /* the commit that the work builds on */
};

/* The way home of one module. */
struct repo_import {
	const struct repo *repo;
	struct source source;
	char *path;		       /* of its work tree on the host */
	struct repository *repository; /* NULL if the commit is to make it */
	struct git_config config;
	char *scratch;	      /* a directory on the host */
	struct merger merger; /* its git has the session's objects, and writes only to scratch */

	struct refs base, own, project;
	struct oids known;     /* what the base points to, and the project still has */
	struct oids former;    /* all that it points to, and what sync has seen the user purge */
	struct oids purged;    /* the commits that `former` leads to, and no ref of the project */
	struct oids upstream;  /* of a new repository: what its remote branches point to */
	struct buffer shallow; /* of a new repository: the text of its file "shallow" */
	struct revisions branch_commits; /* the agent's commits on its last branch */
	struct revisions other_commits;	 /* its others */
	struct deltas net;		 /* from the base's HEAD to the session's */
	struct strings unseen;		 /* paths where the last commit has what no file shows */
	struct deltas staged;	    /* from the session's HEAD to its index, where it staged them */
	struct strings staged_held; /* those that need approval */
	struct deltas staging;	    /* those that the update puts into the index */
	struct strings linked_branches; /* those that come home with a worktree of the user's */
	LIST(struct worktree_import) worktrees;
	char *snapshots; /* for `source` */

	enum branch_action branch_action;
	struct oid from, onto; /* that branch in the base, and in the project */
	bool nested_out;       /* it lies within a module that keeps its files out */
	bool keeps_out;
	bool was_kept_out;
	struct oid last_stash, last_stash_parent;
	struct deltas stashed;
	struct oid tip;	       /* where the branch is to go; null until it is worked out */
	struct oid index_tree; /* of the next index, if that took a merge */
	struct update update;
};

struct history_import {
	struct changeset *changeset;
	const struct changes *changes;
	const struct selection *selection;
	struct strings saved_edits;
	struct project *project;
	struct git_scan scan;
	/* For each tree of the scan: its base, under a copy of the session's refs and indexes. */
	struct stack ref_stacks[SCANNED_TREES];
	struct id scratch, ref_layers[SCANNED_TREES]; /* layers, removed at the end unless taken */
	struct strings ignored; /* work trees of the repositories that stay in the session */
	struct git_queries *queries;
	struct policy *policy; /* after history_describe() */
	struct aliases aliases;
	/* Each after those inside it. */
	LIST(struct repo_import) repos;
	char *problem; /* why the history cannot be read, or NULL */
	const char *unfinished;
};

/* history-read.c: fills all of a homecoming but its course. */
int repo_import_read(struct repo_import *import, struct history_import *importer,
		     struct error *err);
void repo_import_release(struct repo_import *import);
/* Puts a file of ours beside the copy of the session's refs. */
int repo_import_put_file(const struct repo_import *import, const struct history_import *importer,
			 const char *dir, const char *name, const char *text, struct error *err);
/* The ref that the agent ended on: a branch, or "HEAD". */
const char *repo_import_target(const struct repo_import *import);
/* Whether a branch or tag of the session's is news that is to be kept. */
bool repo_import_keeps(const struct repo_import *import, const struct ref *ref);
/* The same for a ref of notes. */
bool repo_import_keeps_notes(const struct repo_import *import, const struct ref *ref);
bool repo_import_keeps_stash(const struct repo_import *import, const struct oid *stash);

/* history-compare.c: fills `net`, `unseen` and the merger's `absorbed_edits`. */
int repo_import_compare(struct repo_import *import, const struct history_import *importer,
			struct error *err);
/* Whether the session's file has the content of this blob. */
bool repo_import_shows(const struct repo_import *import, const struct history_import *importer,
		       const struct delta *delta);

/* history-course.c: from `project` and `nested_out`. */
int repo_import_choose_action(struct repo_import *import, const struct history_import *importer,
			      struct error *err);
/* Sets `onto`, and marks the commits that it has already. */
int repo_import_set_onto(struct repo_import *import, const struct history_import *importer,
			 struct oid onto, struct error *err);
/* Whether `onto` is a commit that the session's HEAD descends from. */
bool repo_import_is_ahead(const struct repo_import *import);
/* Appends a phrase for the course, unless there is nothing to say. */
void repo_import_describe(const struct repo_import *import, struct strings *lines);
/* Appends a line, which names the module unless it is the project's own. */
PRINTF(3, 4)
void repo_import_say(const struct repo_import *import, struct strings *lines, const char *template,
		     ...);

PRINTF(4, 5)
void repo_import_say_paths(const struct repo_import *import, struct strings *lines,
			   const struct strings *paths, const char *template, ...);

/* history-worktree.c: makes commits of the worktrees in the session, before they are fetched. */
int repo_import_snapshot(struct repo_import *import, const struct history_import *importer,
			 struct error *err);
/* Gives each worktree a branch, by the refs that the project has now. */
int repo_import_name_branches(struct repo_import *import, const struct history_import *importer,
			      struct error *err);
/* Whether one of the agent's worktrees is on this branch. */
bool repo_import_has_worktree_on(const struct repo_import *import, const char *ref);
int describe_worktrees(struct history *history, struct repo_import *import, struct error *err);
int write_worktree_patches(const struct repo_import *import, struct buffer *out, struct error *err);
/* Adds their branches to the update. */
int plan_worktrees(struct history *history, struct repo_import *import, struct error *err);

/* history-staged.c: narrows `staged` from what differs in the index to what no commit has. */
int repo_import_read_staged(struct repo_import *import, struct error *err);
void describe_staged(struct history *history, struct repo_import *import,
		     const struct policy *policy);
/* Those of `staged` that this commit may put into an index. */
void repo_import_approved_staged(const struct repo_import *import,
				 const struct history_import *importer, struct deltas *approved);
/* Adds them to the update, where the user has not changed the same entries. */
void plan_staged(struct history *history, struct repo_import *import);

/* history-notes.c: the agent's notes of one ref, added to those that `target` has there. */
int repo_import_merge_notes(const struct repo_import *import, const struct history_import *importer,
			    const struct ref *notes, const struct refs *target, struct oid *merged,
			    struct error *err);
int repo_import_check_notes(const struct repo_import *import, struct error *err);
void describe_notes(const struct repo_import *import, struct strings *lines);
int write_notes_patches(const struct repo_import *import, struct buffer *out, struct error *err);
/* Adds them to the update. */
int plan_notes(struct history *history, struct repo_import *import, struct error *err);

/* history-purged.c: fills `purged`. */
int repo_import_find_purged(struct repo_import *import, struct error *err);
/*
 * Replays the agent's commits that `tip` leads to, so that none descends from a purged commit.
 * Leaves the null id if `tip` itself is purged. Stops on a conflict.
 */
int repo_import_avoid_purged(const struct repo_import *import,
			     const struct history_import *importer, bool sign, struct oid *tip,
			     struct error *err);
void describe_purged(const struct repo_import *import, struct strings *lines);
/* Appends the purged commits that the agent's commits and refs build on. */
void repo_import_list_purged(const struct repo_import *import, struct strings *ids);

/* history-describe.c: fills the commits, the held paths and the notices. */
int history_describe(struct history *history, const struct settings *settings, struct error *err);
/* Whether a change in git to `path` of the project needs approval, as it may for being in
 * `changes`. */
bool delta_is_held(const struct policy *policy, const struct changes *changes, const char *path,
		   const struct delta *delta);

/* history-check.c */
/* Adds to the error's hint the command that commits the files and leaves the history. */
int history_import_offer_files(const struct history_import *importer, struct error *err);
int history_import_require_readable(const struct history_import *importer, struct error *err);
/* Works out `tip` if need be, and fills `update` anew. Stops on a conflict. */
int repo_import_plan(struct repo_import *import, struct history_import *importer, bool sign,
		     struct error *err);
/*
 * Adds a ref below refs/sessions to the update. The caller frees `kept`, which is its name, or NULL
 * if the user has purged that commit.
 */
int repo_import_keep(struct repo_import *import, const struct history_import *importer,
		     const char *name, const struct oid *commit, char **kept, struct error *err);

/* history-stash.c: a stash of the edits that are kept out; the null id if there are none. */
int repo_import_stash(const struct repo_import *import, const struct history_import *importer,
		      struct oid *stash, struct error *err);
/* history-stage.c: into a common directory, or a layer that stands for one. */
int repo_import_import_lfs(const struct repo_import *import, const struct history_import *importer,
			   int common_dir, struct error *err);

bool version_is_blob(const struct version *file, enum hash_kind hash, const struct oid *blob);
bool change_is_ignored(const struct change *change);
void remember_saved_edits(struct history_import *importer, const struct oid *commit,
			  const struct oid *parent);
bool recall_saved_edits(const struct history_import *importer, const struct oid *commit,
			struct oid *parent);
int repo_import_read_stash(struct repo_import *import, const struct history_import *importer,
			   struct error *err);
bool repo_import_has_stashed(const struct repo_import *import, const struct change *change);
bool repo_import_keeps_edits_out(const struct repo_import *import,
				 const struct history_import *importer);

#define KEPT_REFS "refs/sessions/"
const char *repo_import_kept_ref(const struct repo_import *import, const struct oid *commit);

void repo_import_suggest(const struct repo_import *import, struct history *history,
			 const char *command, const char *ref, const char *purpose);

int offer_files_with(const struct history_import *importer, const char *command, struct error *err);

void describe_left_behind(struct history *history);
void describe_worktree_leftovers(struct history *history, const struct repo_import *import,
				 struct strings *lines);
void add_path_list(struct buffer *line, const struct strings *paths);
