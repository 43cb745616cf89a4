/*
 * Running git on a session's git directory. That happens only here, and in a sandbox. Even there
 * git sees the base's config and never the agent's. Its output is not trusted: refs are only names,
 * and objects are checked on the host.
 */
#pragma once

#include "session/git/layout.h"
#include "session/git/refs.h"

/* The layers from which git reads one repository of a session. */
struct source {
	const struct session *session;
	const struct repo *repo;
	const struct stack *base; /* NULL if the agent made the repository */
	const struct stack *refs; /* the base, under a copy of the session's refs */
	const struct stack *own;  /* for the objects alone */
	/* A directory of the store for the objects that source_snapshot() makes, or NULL. */
	const char *snapshots;
};

/* A source that shows only the merge base, and nothing that the agent wrote. */
struct source source_of_base(const struct session *session, const struct repo *repo);

/*
 * Reads the refs of the base and of the session. `own` may be NULL. If the source's
 * `refs` is its `base`, git lists them only once.
 */
int source_refs(const struct source *source, struct refs *base, struct refs *own,
		struct error *err);

/* One of the agent's worktrees, as commits. */
struct worktree_snapshot {
	char *branch;		 /* the whole name; NULL if HEAD is detached */
	struct oid head;	 /* null on a branch with no commit yet */
	struct oid index;	 /* a commit of what is staged; null if the files are gone */
	struct oid tip;		 /* `head`, or a commit above it that has the uncommitted edits */
	struct strings left_out; /* the paths that no commit has, which git mostly ignores */
	struct strings repositories; /* the submodules and clones in it, such as "lib/" */
};

/* The same files give the same commits. `excludes_file` is the user's, or NULL. */
int source_snapshot(const struct source *source, const struct layout *layout,
		    const struct worktree *worktree, const char *excludes_file,
		    struct worktree_snapshot *snapshot, struct error *err);
void worktree_snapshot_release(struct worktree_snapshot *snapshot);

/* Writes a pack of the objects in a range, which is input for `git rev-list --stdin`. */
int source_pack(const struct source *source, const struct buffer *range, int out,
		struct error *err);

/*
 * Runs a script of ours on a repository's git directory in the session. No agent may have written
 * to that directory yet. The script finds the directory `dir` of the layer `scratch` at /scratch.
 */
int run_in_git_tree(const struct session *session, const struct repo *repo, struct id scratch,
		    const char *dir, const char *script, struct error *err);
