/*
 * Where a session's repositories and worktrees lie.
 *
 * The git directory of the project's own repository is the tree "git", and holds those of its
 * submodules. That of a nested repository is a ".git" among the files of the tree "project". The
 * agent can add either kind, and worktrees anywhere that it can write. Finding them starts no
 * process, and reads only the directories that the agent has written in.
 */
#pragma once

#include "session/git/gitdir-overlay.h"

/* A linked worktree that the agent added. */
struct worktree {
	const struct repo *repo; /* the repository that it belongs to */
	char *git_dir;		 /* in the same tree as that repository's */
	char *path;		 /* absolute, as the agent sees it */
	struct tree tree;	 /* a copy of the one that has its files; all zeroes if none has */
};

/* Both sides of a tree. They are empty if the session has no such tree. */
struct sides {
	struct view base, own;
};

struct layout {
	struct sides files, git;
	struct repos repos; /* each after those inside it */
	LIST(struct worktree) worktrees;
	/* These are sorted paths below the project. */
	struct strings touched;	  /* each ".git" that the agent has written to, or made */
	struct strings strays;	  /* those of them that lead to no repository */
	struct strings removed;	  /* work trees of the base that have lost their ".git" */
	struct strings checkouts; /* worktrees, and new directories that hold nothing else */
};

int layout_read(struct layout *layout, const struct session *session, struct error *err);
void layout_release(struct layout *layout);

/* The tree that has a repository's git directory. */
const struct sides *layout_sides(const struct layout *layout, const struct repo *repo);
/* Where a worktree's files are in its tree, or NULL if they are in none. */
const char *worktree_dir(const struct worktree *worktree);
/* Whether a path of the project is in one of the agent's worktrees. Any thread may ask. */
bool layout_in_checkout(const struct layout *layout, const char *path);
/* The innermost repository that holds a path of the project, or NULL. */
const struct repo *layout_repo_of(const struct layout *layout, const char *path);

/*
 * Appends the absolute paths of the agent's worktrees. What they hold is shown and committed with
 * the session's history, so a list of the files that it wrote can pass over them.
 */
int worktree_paths(const struct session *session, struct strings *paths, struct error *err);
