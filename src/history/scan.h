/* What has changed in a session's git directories, as far as can be told without running git. */
#pragma once

#include "session/diff/changes.h"
#include "session/git/layout.h"

/* The git directories that lie in one tree. */
struct tree_survey {
	struct stack base, own; /* copies of the tree's */
	/* Of the files that say where refs point and what is staged. No other is ever taken. */
	struct changes state;
	struct strings marks; /* of operations that the agent left unfinished */
	struct strings unfit; /* paths of such files that git would not have made */
};

#define SURVEYED_TREES (TREE_GIT + 1)

struct survey {
	struct layout layout;
	struct tree_survey trees[SURVEYED_TREES]; /* by enum tree_kind */
	bool reconfigured;			  /* a config or a hook has changed */
};

int survey_read(struct survey *survey, const struct session *session, struct error *err);
void survey_release(struct survey *survey);

/* Whether the module's refs may have changed, or the agent has added a worktree to it. */
bool survey_is_pending(const struct survey *survey, const struct repo *repo);
/* The entries of the module's index that the agent has changed. */
void survey_staged(const struct survey *survey, const struct repo *repo, struct deltas *staged);
/* A path of the module's that git would not have made, or NULL. */
const char *survey_unfit(const struct survey *survey, const struct repo *repo);
/* "a rebase" or the like, or NULL. */
const char *survey_unfinished(const struct survey *survey, const struct repo *repo);
/* The same of a git directory on the host. */
const char *unfinished_on_host(const char *git_dir);

/* Appends, as changes, all that differs at or below any of these paths. */
int changes_within(const struct sides *sides, const struct strings *paths, struct changes *changes,
		   struct error *err);
/* The same for the directory `name` in a module's common directory. */
int survey_below(const struct survey *survey, const struct repo *repo, const char *name,
		 struct changes *changes, struct error *err);
