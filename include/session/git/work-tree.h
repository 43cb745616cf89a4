/* Which of the project's repositories a path belongs to. */
#pragma once

/*
 * The innermost work tree that holds `path` now, as a path below the open directory `root`, whose
 * real path is `root_path`; or NULL. No symlink is followed, and `path` need not exist.
 */
char *work_tree_of(int root, const char *root_path, const char *path);
