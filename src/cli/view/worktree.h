/* Showing the changed files of the git worktrees that an agent added. They arrive on branches. */
#pragma once

#include "session/history/history.h"

struct worktree_file {
	const struct history_worktree *worktree;
	const struct delta *delta;
	char *path;  /* as it is shown, such as "~/wt/src/a.c" */
	char letter; /* 'A', 'D', 'M' or 'T' */
};

struct worktree_files {
	LIST_OF(struct worktree_file);
};

/*
 * Lists the files at or below the absolute `paths`, or all if there are none. A path in the project
 * `root` also names the same path in each worktree, as "src" does for "~/wt/src". Borrows
 * `history`.
 */
void worktree_files_list(struct worktree_files *files, const struct history *history,
			 const char *root, const struct strings *paths);
void worktree_files_release(struct worktree_files *files);

char delta_letter(const struct delta *delta);
/* Names the worktrees of a session that is about to be discarded, if it can be read. */
void say_worktrees_go(struct session *session, const struct settings *settings);
