/* Making and merging trees among scratch objects. No work tree and no real index is touched. */
#pragma once

#include "session/fs/view.h"
#include "session/git/odb.h"
#include "session/store/project.h"

struct policy;

/* The ids that commits were given when they were replayed, sorted by the old ones. */
struct alias {
	struct oid old, new;
};

struct aliases {
	LIST_OF(struct alias);
};

const struct oid *aliases_find(const struct aliases *aliases, const struct oid *old);
void aliases_release(struct aliases *aliases);

/* How a merge goes on through any conflict, for a sync. Where it is not about lines, ours stays. */
struct settlement {
	/* Takes their lines where the two conflict. Returns 1 for no text, and ours then stays. */
	int (*merge_text)(const struct buffer *base, const struct buffer *ours,
			  const struct buffer *theirs, struct buffer *result, struct error *err);
	struct strings paths; /* that were in conflict */
};

void settlement_release(struct settlement *settlement);

struct merger {
	struct git git;
	struct odb *odb;
	const char *scratch; /* the directory with git's "index" and its new "objects" */
	enum hash_kind hash;
	/*
	 * What the user had not committed when the session began, from HEAD to the file, where the
	 * agent's commits touch it. The files are in `files`, below `work_tree`.
	 */
	struct deltas absorbed_edits;
	const struct view *files;
	const char *work_tree;
	const struct aliases *submodules; /* gitlinks follow these */
	const struct project *project;	  /* for merge drivers, which run in a sandbox on `files` */
	/* A change that would follow a rename to a path which this holds is a conflict. */
	const struct policy *policy;
	struct settlement *settlement; /* or NULL */
};

/* Lists the files that a tree has at the sorted `paths`, as deltas that add them. */
int tree_find(const struct merger *merger, const struct oid *tree, const struct strings *paths,
	      struct deltas *found, struct error *err);
/* A tree with the new side of each edit, but for those whose paths git does not allow. */
int tree_edit(const struct merger *merger, const struct oid *tree, const struct deltas *edits,
	      struct oid *result, struct error *err);
/*
 * Puts into the merger's index all that git needs of a tree to add files at `paths`: their old
 * entries, and the attributes above them.
 */
int tree_fill_index(const struct merger *merger, const struct oid *tree,
		    const struct strings *paths, struct error *err);
/* Replaces `tree` with one that also has every entry of the merger's index. */
int tree_add_index(const struct merger *merger, struct oid *tree, struct error *err);
/* A commit that no person made. Either parent may be NULL, the second first. */
int tree_commit(const struct merger *merger, const struct oid *tree, const struct oid *first,
		const struct oid *second, const char *message, struct oid *commit,
		struct error *err);

/* Fails if the user's git is missing, or cannot merge trees as trees_merge() needs. */
int trees_check_git(struct error *err);

struct three_trees {
	struct oid base, ours, theirs;
	const struct deltas *changes; /* from the base to theirs */
};

/*
 * As git merges, by the attributes in the user's work tree, but the user's own edits that `theirs`
 * absorbed count as no change where `ours` has moved on. No driver or filter runs on the host.
 * The result is good only if no path is added to `conflicts`.
 */
int trees_merge(const struct merger *merger, const struct three_trees *trees, struct oid *result,
		struct strings *conflicts, struct error *err);
