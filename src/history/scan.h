/* What has changed in a session's git directories, as far as can be told without running git. */
#pragma once

#include "session/diff/changes.h"
#include "session/git/layout.h"

/* The git directories that lie in one tree. */
struct tree_scan {
	struct stack base, own; /* copies of the tree's */
	/* The changed files that hold refs and indexes. No other file is ever imported. */
	struct changes state;
	struct strings
		marks; /* files such as MERGE_HEAD, of operations that the agent left unfinished */
	struct strings loose; /* files that are not git's, such as "web/.git/pr.md" */
	struct strings unfit; /* refs and indexes that git would not have made, such as FIFOs */
};

#define SCANNED_TREES (TREE_GIT + 1)

struct git_scan {
	struct layout layout;
	struct tree_scan trees[SCANNED_TREES]; /* by enum tree_kind */
	bool reconfigured;		       /* a config or a hook has changed */
};

int git_scan_read(struct git_scan *scan, const struct session *session, struct error *err);
void git_scan_release(struct git_scan *scan);

/* Whether the repository's refs may have changed, or the agent has added a worktree to it. */
bool git_scan_is_pending(const struct git_scan *scan, const struct repo *repo);
/* The repository whose refs, index or settings are at a path of a tree, or NULL. */
const struct repo *git_scan_owner(const struct git_scan *scan, enum tree_kind tree,
				  const char *path);
/* The entries of the repository's index that the agent has changed. */
void git_scan_staged(const struct git_scan *scan, const struct repo *repo, struct deltas *staged);
/* A path of the repository's that git would not have made, or NULL. */
const char *git_scan_unfit(const struct git_scan *scan, const struct repo *repo);
/* The operation that the agent left unfinished, such as "a rebase"; or NULL. */
const char *git_scan_unfinished(const struct git_scan *scan, const struct repo *repo);
/* The same for a git directory on the host. */
const char *unfinished_on_host(const char *git_dir);

/* Appends, as changes, all that differs at or below any of these paths. */
int changes_within(const struct sides *sides, const struct strings *paths, struct changes *changes,
		   struct error *err);
/* The same for the directory `name` in a repository's common directory. */
int git_scan_below(const struct git_scan *scan, const struct repo *repo, const char *name,
		   struct changes *changes, struct error *err);
