/* What the parts of the planner share. Others use plan.h. */
#pragma once

#include "session/merge/plan.h"

/* One path to merge. With a rename, the three versions are at different paths. */
struct item {
	struct change *change;
	const char *path; /* where the result goes */
	struct version base, target;
	bool moves;	/* the target is still at the path that the session renamed it from */
	bool untouched; /* the target has the base's type and content */
	bool done;
};

/* What a path of the target has, and what it shall have. */
struct edit {
	struct change change;
	struct change *cause;
};

struct planner {
	struct plan *plan;
	struct work *work;
	struct tree_work *tree;
	const struct view *target;
	const struct plan_options *options;
	struct item *items; /* one for each change; `done` from the start unless it is selected */
	void *edits;	    /* a tsearch() tree of struct edit */
};

/* Replaces any edit of that path. */
struct edit *planner_edit(struct planner *planner, const char *path, const struct version *old,
			  const struct version *new, struct change *cause);
struct edit *planner_find_edit(const struct planner *planner, const char *path);
/* Records a conflict, and returns how to settle it. */
enum resolution planner_conflict(struct planner *planner, const char *path, struct change *change,
				 const struct version *target, const char *reason);
/* Looks a path up in the target. The version lasts as long as the plan. */
int planner_look(struct planner *planner, const char *path, struct version *version,
		 struct error *err);
/* A path like `path` where neither the target nor the plan has anything. The plan owns it. */
int planner_aside(struct planner *planner, const char *path, const char **aside, struct error *err);

/* The three passes, in order. Points items at the places where either side moved their files. */
int planner_follow_renames(struct planner *planner, struct error *err);
int planner_merge_item(struct planner *planner, struct item *item, struct error *err);
/* Spares directories that still hold something, and gives new entries their parents. */
int planner_fit_directories(struct planner *planner, struct error *err);

struct edits {
	LIST_OF(struct edit *);
};

/* All edits so far, in order. Release frees the list alone. */
struct edits planner_edits(const struct planner *planner);
void edits_release(struct edits *edits);
