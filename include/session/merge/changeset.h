/*
 * The merge module decides what a commit would do. It writes only to the store, never to the
 * project. A changeset holds the classified changes of each tree that a commit can touch: the
 * project, and the state directories of agents.
 *
 * A commit makes these calls, in this order:
 *
 *   changeset_load()     finds the changes, and marks each as ordinary, held, ignored and so on
 *   changeset_select()   picks the changes that the user asked for
 *   changeset_copy_content()      copies their content, if an agent could still alter it
 *   plan_commit()        merges them with the project, into edits and conflicts (plan.h)
 *
 * The journal then applies the edits.
 */
#pragma once

#include "session/diff/selection.h"

struct classifier;
struct settings;

struct tree_changes {
	struct tree *tree;
	struct view base, own;
	struct changes changes;
	struct classifier *classifier; /* or NULL */
	/* What goes before its paths when shown: "" for the project, else like "~/.claude/". */
	char *prefix;
};

struct changeset {
	struct project *project;
	const struct settings *settings;
	struct session *session; /* NULL for the work of an undo */
	struct id write_epoch;	 /* the session's when it was read; empty if it was running */
	LIST(struct tree_changes) trees; /* the project's first, unless the session is direct */
	/* A layer for merged and copied content. `scratch` is open only once `scratch_id` is set.
	 */
	struct id scratch_id;
	int scratch;
	struct strings scratch_names;
};

/* The changes to the project itself. A direct session has none, and must not ask. */
static inline struct tree_changes *changeset_project_tree(const struct changeset *changeset)
{
	return &changeset->trees.at[0];
}

/* A held change that the user was shown, and said yes to. */
struct approval {
	char *path;		/* absolute */
	struct version version; /* the new side, in a copy that no agent can write to */
};

/* Paths on the command line, made absolute and sorted. A directory stands for all below it. */
struct commit_request {
	struct strings paths;		 /* none means everything */
	struct strings allowed;		 /* held paths that the user approves */
	LIST(struct approval) approvals; /* sorted; each holds only for those very bytes */
	struct strings onto;		 /* branches that may get work which was begun on another */
	const char *message;		 /* borrowed; for a git commit of the work, or NULL */
	const char *branch;		 /* borrowed; gets the work in place of the checkout */
	bool for_pull_request;		 /* the work goes to some branch, and the session stays */
	bool torn;			 /* what a power cut may have damaged counts as whole */
	bool ignored;			 /* ignored paths too */
};

void commit_request_approve(struct commit_request *request, const struct tree_changes *tree,
			    const struct change *change);
void commit_request_release(struct commit_request *request);

/* Finds, classifies and pairs the changes. What policy drops is not in the list at all. */
int changeset_load(struct changeset *changeset, struct session *session,
		   const struct settings *settings, struct error *err);
/* Whether the session, as last loaded, has not run since its work was read. */
bool changeset_is_current(const struct changeset *changeset);
/* Whether anything was stored in the scratch layer, which maintenance must remove later. */
bool changeset_has_scratch(const struct changeset *changeset);
bool changeset_is_empty(const struct changeset *changeset);
void changeset_release(struct changeset *changeset);

/* Whether `path`, below `root`, is at or below one of `paths`, which are absolute and sorted. */
bool paths_cover(const struct strings *paths, const char *root, const char *path);
/* Whether `paths` is empty or names the change, or the other half of its rename. */
bool changeset_matches(const struct tree_changes *tree, const struct change *change,
		       const struct strings *paths);
/* Refuses a path that names no change. */
int changeset_check_paths(const struct changeset *changeset, const struct strings *paths,
			  struct error *err);
/* Checks the paths, and selects the changes that the request is for. */
int changeset_select(struct changeset *changeset, const struct commit_request *request,
		     struct selection *selection, struct error *err);

/*
 * Copies the new side of the selected changes to where a running
 * or resumed agent cannot alter it. What is read afterwards is what a commit applies.
 */
int changeset_copy_content(struct changeset *changeset, const struct selection *selection,
			   struct error *err);
/* Copies one version to the scratch layer, and points the version at the copy. */
int changeset_store_copy(struct changeset *changeset, struct version *version, struct error *err);
/* Stores bytes, and makes them the content of `version`, which keeps its mode. */
int changeset_store(struct changeset *changeset, struct version *version, const void *bytes,
		    size_t len, struct error *err);
