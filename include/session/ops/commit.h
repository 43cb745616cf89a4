/*
 * A commit applies the selected changes of a session to the project, and to the agents' state, as
 * one transaction. It merges or stops, survives a crash, and can be undone.
 *
 * Take the project lock, and set `changeset` and `selection` to empty values. Then call
 * commit_load() and commit_apply(). For a dry run, call commit_plan() instead of commit_apply().
 * A review has made its own selection, so it calls commit_read_history() instead of commit_load().
 */
#pragma once

#include "session/history/history.h"
#include "session/merge/plan.h"

/* How often a commit or an undo is planned, if the user keeps saving files in the middle of it. */
#define COMMIT_ATTEMPTS 3

struct commit {
	struct changeset *changeset;
	struct selection *selection; /* the changes to apply */
	LIST(struct plan) plans;     /* one for each tree of the changeset */
	/*
	 * The held paths that the user approves inside git commits. It is NULL for a commit of only
	 * some paths, which leaves the whole git history in the session.
	 */
	const struct strings *allowed;
	const struct commit_request *request; /* NULL after a review */
	char *command;			      /* the request as a command, for hints */
	struct history history;
	/* Changes that belong to another branch than the user's. They are saved in git instead. */
	LIST(struct change *) of_other_branch;
	/* If set, it is called with each plan that is about to be applied, and can stop the commit.
	 */
	int (*check)(struct commit *commit, void *context, struct error *err);
	void *context;
	const char *stays; /* after commit_apply(): why the session stays, or NULL if it ended */
	struct strings set_aside; /* after a failure; see steps_revert() */
};

/*
 * Reads the session's changes and git history, and selects what the request asks for. A running
 * agent is paused until those files have been copied. Borrows `request`.
 */
int commit_load(struct commit *commit, struct session *session, const struct settings *settings,
		const struct commit_request *request, bool dry_run, struct error *err);
/* Reads the git history, and prepares the git commits of the files. May be called again. */
int commit_read_history(struct commit *commit, struct error *err);
/* Plans the selected changes. May be called again. Conflicts are no error here. */
int commit_plan(struct commit *commit, const struct plan_options *options, struct error *err);
/* Stops if the plans have conflicts, and the options give no way to settle them. */
int commit_check_conflicts(const struct commit *commit, const struct plan_options *options,
			   struct error *err);
/* Plans, checks for conflicts and applies. Plans again if the project changes meanwhile. */
int commit_apply(struct commit *commit, const struct plan_options *options, struct error *err);
void commit_release(struct commit *commit);

/* Appends the command that makes this request, without its held paths and its paths. */
void add_commit_command(struct buffer *out, const char *name, const struct commit_request *request);
size_t commit_conflicts(const struct commit *commit);
/* Appends a newline and "  PATH  REASON" for each conflict, to end a message with. */
void add_conflict_lines(struct buffer *out, const char *prefix, const struct plan *plan);
/* The same for all plans of a commit, in a new string. NULL if there is no conflict. */
char *commit_conflict_lines(const struct commit *commit);
/* Puts `of_other_branch` into the selection, or takes it out. commit_plan() leaves it out. */
void commit_select_other_branch(const struct commit *commit, bool selected);
