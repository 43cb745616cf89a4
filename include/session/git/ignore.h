/* What git's ignore rules say of the paths in a view. Whether a path is tracked is not asked. */
#pragma once

#include "session/fs/view.h"

/* Files count as empty past these sizes: of those that bear on one path, and of all together. */
#define IGNORE_MAX_SIZE (256 << 10)
#define IGNORE_MAX_TOTAL (8 << 20)

struct ignore;

/*
 * `root` is the real directory that the view stands for, and `excludes_file` is the user's, or
 * NULL. Each directory with a ".git" starts afresh, and outside them all nothing is ignored. Files
 * are read on first need, and what cannot be read has no patterns. Borrows the view.
 */
ALLOCATOR struct ignore *ignore_new(const struct view *view, const char *root,
				    const char *excludes_file, bool fold_case);
/* Accepts NULL. */
void ignore_free(struct ignore *ignore);
/* Makes a repository start afresh even where the one around it ignores it. Call it first. */
void ignore_add_work_tree(struct ignore *ignore, const char *path);

struct ignored {
	/* How much of the path is ignored: its topmost ignored directory, all of it, or 0. */
	size_t len;
	/* The length of the directory whose repository says so: 0 for the root. */
	size_t work_tree;
	bool in_repository;
};

/* Any thread may ask. */
struct ignored ignore_check(struct ignore *ignore, const char *path, bool is_dir);
