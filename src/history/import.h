/* What the files behind history.h share. */
#pragma once

#include "history/scan.h"
#include "session/git/config.h"
#include "session/git/confined.h"
#include "session/git/replay.h"
#include "session/git/update.h"
#include "session/history/history.h"

/* What becomes of the branch on which the agent ended. Only the first two move it. */
enum course {
	COURSE_FORWARD,
	COURSE_REPLAY,
	COURSE_STAY,	  /* it is where it began */
	COURSE_REWRITTEN, /* it has lost commits that the user's has */
	COURSE_DETACHED,  /* there is none */
	COURSE_GONE,	  /* the user has deleted it */
	COURSE_TAKEN,	  /* the project has got another of that name */
	COURSE_IN_USE,	  /* a work tree that this commit does not touch has it checked out */
};

/* State for bringing one of the agent's worktrees to a branch of the project. */
struct worktree_import {
	const struct worktree *worktree;
	struct worktree_snapshot snapshot;
	char *branch;	  /* the whole name; NULL if the project has all of the work already */
	struct oid start; /* the commit that the work builds on */
};

/* The way home of one module. */
struct homecoming {
	const struct repo *repo;
	struct source source;
	char *path;		       /* of its work tree on the host */
	struct repository *repository; /* NULL if the commit is to make it */
	struct git_config config;
	char *scratch;	      /* a directory on the host */
	struct merger merger; /* its git has the session's objects, and writes only to scratch */

	struct refs base, own, project;
	struct oids known;	/* what the base points to, and the project still has */
	struct oids former;	/* all that it points to, and what sync has seen the user purge */
	struct oids purged;	/* the commits that `former` leads to, and no ref of the project */
	struct oids upstream;	/* of a new repository: what its remote branches point to */
	struct buffer shallow;	/* of a new repository: the text of its file "shallow" */
	struct revisions line;	/* the agent's commits on its last branch */
	struct revisions aside; /* its others */
	struct deltas net;	/* from the base's HEAD to the session's */
	struct strings unseen;	/* paths where the last commit has what no file shows */
	struct deltas staged;	/* from the session's HEAD to its index, where it staged them */
	struct strings staged_held;	/* those that need approval */
	struct deltas staging;		/* those that the update puts into the index */
	struct strings linked_branches; /* those that come home with a worktree of the user's */
	LIST(struct worktree_import) worktrees;
	char *snapshots; /* for `source` */

	enum course course;
	struct oid from, onto; /* that branch in the base, and in the project */
	bool nested_out;       /* it lies within a module that keeps its files out */
	bool keeps_out;
	struct oid tip;	       /* where the branch is to go; null until it is worked out */
	struct oid index_tree; /* of the next index, if that took a merge */
	struct update update;
};

struct landing {
	struct changeset *changeset;
	const struct selection *selection;
	struct project *project;
	struct survey survey;
	/* For each tree of the survey: its base, under a copy of the session's refs and indexes. */
	struct stack pinned[SURVEYED_TREES];
	struct id scratch, pins[SURVEYED_TREES]; /* layers, removed at the end unless taken */
	struct strings ignored; /* work trees of the repositories that stay in the session */
	struct git_queries *queries;
	struct policy *policy; /* after history_describe() */
	struct aliases aliases;
	/* Each after those inside it. */
	LIST(struct homecoming) homecomings;
	char *problem; /* why the history cannot be read, or NULL */
	const char *unfinished;
};

/* history-read.c: fills all of a homecoming but its course. */
int homecoming_read(struct homecoming *home, struct landing *landing, struct error *err);
void homecoming_release(struct homecoming *home);
/* Puts a file of ours beside the copy of the session's refs. */
int homecoming_pin_file(const struct homecoming *home, const struct landing *landing,
			const char *dir, const char *name, const char *text, struct error *err);
/* The ref that the agent ended on: a branch, or "HEAD". */
const char *homecoming_target(const struct homecoming *home);
/* Whether a branch or tag of the session's is news that is to be kept. */
bool homecoming_keeps(const struct homecoming *home, const struct ref *ref);
/* The same for a ref of notes. */
bool homecoming_keeps_notes(const struct homecoming *home, const struct ref *ref);
bool homecoming_keeps_stash(const struct homecoming *home, const struct oid *stash);

/* history-compare.c: fills `net`, `unseen` and the merger's `absorbed_edits`. */
int homecoming_compare(struct homecoming *home, const struct landing *landing, struct error *err);
/* Whether the session's file has the content of this blob. */
bool homecoming_shows(const struct homecoming *home, const struct landing *landing,
		      const struct delta *delta);

/* history-course.c: from `project` and `nested_out`. */
int homecoming_choose(struct homecoming *home, const struct landing *landing, struct error *err);
/* Sets `onto`, and marks the commits that it has already. */
int homecoming_aim(struct homecoming *home, const struct landing *landing, struct oid onto,
		   struct error *err);
/* Whether `onto` is a commit that the session's HEAD descends from. */
bool homecoming_is_ahead(const struct homecoming *home);
/* Appends a phrase for the course, unless there is nothing to say. */
void homecoming_describe(const struct homecoming *home, struct strings *lines);
/* Appends a line, which names the module unless it is the project's own. */
PRINTF(3, 4)
void homecoming_say(const struct homecoming *home, struct strings *lines, const char *template,
		    ...);

PRINTF(4, 5)
void homecoming_say_paths(const struct homecoming *home, struct strings *lines,
			  const struct strings *paths, const char *template, ...);

/* history-worktree.c: makes commits of the worktrees in the session, before they are fetched. */
int homecoming_snapshot(struct homecoming *home, const struct landing *landing, struct error *err);
/* Gives each worktree a branch, by the refs that the project has now. */
int homecoming_name_branches(struct homecoming *home, const struct landing *landing,
			     struct error *err);
/* Whether one of the agent's worktrees is on this branch. */
bool homecoming_has_worktree_on(const struct homecoming *home, const char *ref);
int describe_worktrees(struct history *history, struct homecoming *home, struct error *err);
int write_worktree_patches(const struct homecoming *home, struct buffer *out, struct error *err);
/* Adds their branches to the update. */
int plan_worktrees(struct history *history, struct homecoming *home, struct error *err);

/* history-staged.c: narrows `staged` from what differs in the index to what no commit has. */
int homecoming_read_staged(struct homecoming *home, struct error *err);
void describe_staged(struct history *history, struct homecoming *home, const struct policy *policy);
/* Those of `staged` that this commit may put into an index. */
void homecoming_approved_staged(const struct homecoming *home, const struct landing *landing,
				struct deltas *approved);
/* Adds them to the update, where the user has not changed the same entries. */
void plan_staged(struct history *history, struct homecoming *home);

/* history-notes.c: the agent's notes of one ref, added to those that `target` has there. */
int homecoming_merge_notes(const struct homecoming *home, const struct landing *landing,
			   const struct ref *notes, const struct refs *target, struct oid *merged,
			   struct error *err);
int homecoming_check_notes(const struct homecoming *home, struct error *err);
void describe_notes(const struct homecoming *home, struct strings *lines);
int write_notes_patches(const struct homecoming *home, struct buffer *out, struct error *err);
/* Adds them to the update. */
int plan_notes(struct history *history, struct homecoming *home, struct error *err);

/* history-purged.c: fills `purged`. */
int homecoming_find_purged(struct homecoming *home, struct error *err);
/*
 * Replays the agent's commits that `tip` leads to, so that none descends from a purged commit.
 * Leaves the null id if `tip` itself is purged. Stops on a conflict.
 */
int homecoming_avoid_purged(const struct homecoming *home, const struct landing *landing, bool sign,
			    struct oid *tip, struct error *err);
void describe_purged(const struct homecoming *home, struct strings *lines);
/* Appends the purged commits that the agent's commits and refs build on. */
void homecoming_list_purged(const struct homecoming *home, struct strings *ids);
#define NOTE_PURGED "git-purged"

/* history-describe.c: fills the commits, the held paths and the notices. */
int history_describe(struct history *history, const struct settings *settings, struct error *err);
/* Whether a change in git to `path` of the project needs approval, as it may for being in
 * `changes`. */
bool delta_is_held(const struct policy *policy, const struct changes *changes, const char *path,
		   const struct delta *delta);

/* history-check.c */
/* Adds to the error's hint the command that commits the files and leaves the history. */
int landing_offer_files(const struct landing *landing, struct error *err);
int landing_require_readable(const struct landing *landing, struct error *err);
/* Works out `tip` if need be, and fills `update` anew. Stops on a conflict. */
int homecoming_plan(struct homecoming *home, struct landing *landing, bool sign, struct error *err);
/*
 * Adds a ref below refs/sessions to the update. The caller frees `kept`, which is its name, or NULL
 * if the user has purged that commit.
 */
int homecoming_keep(struct homecoming *home, const struct landing *landing, const char *name,
		    const struct oid *commit, char **kept, struct error *err);

/* history-stash.c: a stash of the edits that are kept out; the null id if there are none. */
int homecoming_stash(const struct homecoming *home, const struct landing *landing,
		     struct oid *stash, struct error *err);
/* history-stage.c: into a common directory, or a layer that stands for one. */
int homecoming_import_lfs(const struct homecoming *home, const struct landing *landing,
			  int common_dir, struct error *err);
