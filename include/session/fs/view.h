/* A stack of overlayfs layers, read without mounting it. */
#pragma once

#include "session/fs/version.h"

/* Borrowed directories, the top one first. A layer that two views share is one descriptor. */
struct view {
	LIST_OF(int);
};

void view_release(struct view *view);

/* What an overlay would show at `path`, which the result borrows. Absence is no error. */
int view_find(const struct view *view, const char *path, struct version *version);
/* The sorted names that an overlay would show in a directory. */
int view_list(const struct view *view, const char *path, struct strings *names);

struct view_visitor {
	/* Whether to leave a path out, with all below it. May be NULL. */
	bool (*skip)(const char *path, bool is_dir, void *context);
	/*
	 * Called for each path where the views may differ, parents first, in path_compare() order.
	 * Content is not compared. The path lasts only for the call. A result other than 0 ends
	 * the walk, and is returned.
	 */
	int (*visit)(const char *path, const struct version *old, const struct version *new,
		     void *context);
	void *context;
};

/* Reads only the layers that the views do not share, so the cost follows the changes. */
int view_compare(const struct view *old, const struct view *new, const struct view_visitor *visitor,
		 struct error *err);
