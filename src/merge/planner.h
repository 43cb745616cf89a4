/* What the parts of the planner share. Others use plan.h. */
#pragma once

#include "session/git/attributes.h"
#include "session/merge/plan.h"

/* A repository of the project, as it is now. */
struct merge_repository {
	char *work_tree; /* below the project */
	char *path;	 /* on the host */
	struct merge_config config;
};

/* One path to merge. With a rename, the three versions are at different paths. */
struct item {
	struct change *change;
	const char *path; /* where the result goes */
	struct version base, target;
	/* Known only if both sides changed the content, and the path is in a repository. */
	const struct merge_repository *repository;
	struct merge_rule rule;
	bool moves;	/* the target is still at the path that the session renamed it from */
	bool untouched; /* the target has the base's type and content */
	bool base_lost; /* the base was written to after the freeze, and so proves nothing */
	bool done;
};

/* What a path of the target has, and what it shall have. */
struct edit {
	struct change change;
	struct change *cause;
	bool cancelled; /* by a later pass */
};

struct planner {
	struct plan *plan;
	struct changeset *changeset;
	struct tree_changes *tree;
	const struct view *target;
	const struct plan_options *options;
	const struct selection *selection;
	struct item *items; /* one for each change; `done` from the start unless it is selected */
	void *edits;	    /* a tsearch() tree of struct edit */
	void *conflicted;   /* and one of the conflicts' paths */
	LIST(struct merge_repository *) repositories;
	/* After planner_scan_target(): the files that the target added and deleted, renames paired.
	 */
	struct changes target_changes;
	bool scanned;
};

/* Replaces any edit of that path. */
struct edit *planner_edit(struct planner *planner, const char *path, const struct version *old,
			  const struct version *new, struct change *cause);
struct edit *planner_find_edit(const struct planner *planner, const char *path);
/* Records a conflict. `sides` gives every field but the path and the reason. Returns the strategy
 * that settles it. */
enum strategy planner_conflict(struct planner *planner, const char *path, const char *reason,
			       const struct conflict *sides);
struct conflict *planner_find_conflict(const struct planner *planner, const char *path);
/* Looks a path up in the target. The version lasts as long as the plan. */
int planner_look(struct planner *planner, const char *path, struct version *version,
		 struct error *err);
/* Finds an unused path beside `path`, such as "notes~session". The plan owns the string. */
int planner_aside(struct planner *planner, const char *path, const char **aside, struct error *err);

/* Puts the session's `version` of `path` at the path that planner_aside() finds. */
int planner_set_aside(struct planner *planner, const char *path, const struct version *version,
		      struct change *cause, struct error *err);
/* Makes a version outlast the commit, if it is the target's own file: undo must still read it. */
int planner_preserve(struct planner *planner, struct version *version, struct error *err);
/* Whether no file of the target's stays where `path` needs a directory. */
bool planner_parents_fit(const struct planner *planner, const char *path);
/* Whether the target's file is older than the base. If the base lacks it, it was left out. */
bool planner_predates(const struct planner *planner, const struct version *version);

/* The repository that holds `path`, or NULL. */
int planner_repository(struct planner *planner, const char *path,
		       const struct merge_repository **found, struct error *err);
void planner_forget_repositories(struct planner *planner);

/* Whether the project's paths can be classified. Not in an undo, nor for an agent's state. */
bool planner_has_classifier(const struct planner *planner);
/* Fills `target_changes`, once. It reads the whole target, so call it only on a sign of renames. */
int planner_scan_target(struct planner *planner, struct error *err);

/* The passes, in order. Points items at the places where either side moved their files. */
int planner_follow_renames(struct planner *planner, struct error *err);
/* Gives a rule to each item that needs one. */
int planner_read_rules(struct planner *planner, struct error *err);
int planner_merge_items(struct planner *planner, struct error *err);
/* Moves the files that one side added to a directory which the other renamed. */
int planner_follow_directories(struct planner *planner, struct error *err);
/* Takes back the edits that would damage a database. */
int planner_guard_databases(struct planner *planner, struct error *err);
/* Spares directories that still hold something, and gives new entries their parents. */
int planner_fit_directories(struct planner *planner, struct error *err);

struct edits {
	LIST_OF(struct edit *);
};

/* All edits so far, in order. Release frees the list alone. */
struct edits planner_edits(const struct planner *planner);
void edits_release(struct edits *edits);
