/*
 * The one table of what a session sees of a tree, and of what a commit does with each path in it.
 * Paths are relative to the tree. Queries change nothing, and any thread may make them.
 */
#pragma once

#include "session/config/profile.h"
#include "session/config/rebuildable.h"
#include "session/config/references.h"
#include "session/config/settings.h"

enum path_class {
	PATH_ORDINARY,
	PATH_HELD,   /* applied only when approved */
	PATH_KEEP,   /* an agent's own record, applied unseen */
	PATH_APPEND, /* the same, but its new lines are added to the host's file */
	PATH_DROP,   /* never applied, and not worth a word */
	PATH_HIDDEN, /* of the project: never frozen, never applied */
};

/* For the files that are harmless with some content, and not with other. */
enum content_check {
	CHECK_NONE,
	CHECK_PRETTIER, /* its settings can name plugins */
	CHECK_PACKAGE,	/* a package.json that a hook takes its commands from */
};

struct verdict {
	enum path_class class;
	const char *reason;	  /* for held and hidden paths, as a phrase; the policy's */
	bool drops_deletions;	  /* its deletion is never applied */
	bool by_default;	  /* held only because no list knows the dot-path */
	enum content_check check; /* ordinary if it passes, and else held for `reason` */
	/* For an agent's settings file, the state whose bookkeeping alone makes no change. */
	const struct agent_state *bookkeeping;
};

struct held_names;
struct policy;

/* The project's policy, by names alone. project_policy() adds what the host's settings name. */
ALLOCATOR struct policy *policy_for_project(const struct settings *settings);
/* The policy for the TREE_STATE tree of this name. It holds all paths if the profile is gone. */
int policy_for_state(struct policy **policy, const struct settings *settings, const char *tree,
		     struct error *err);
/* Accepts NULL. */
void policy_free(struct policy *policy);

const struct held_names *policy_held_names(const struct policy *policy);
const struct profiles *policy_profiles(const struct policy *policy);

/* Holds what a reference stands for. `path` is below the project, and "" is all of it. */
void policy_hold(struct policy *policy, enum reference_kind kind, const char *path,
		 const char *reason);

/* Why the host's settings name the path, or a file below it; else NULL. */
const char *policy_names(const struct policy *policy, const char *path);
/*
 * For a path on another branch: whether it may be a named file there.
 * A rename or a symlink can lie between the two, so only the last parts of the paths are compared.
 */
bool policy_may_name(const struct policy *policy, const char *path);

/*
 * What is below a directory has its class too, but for the inert files in a held one. In an agent's
 * state, a directory that only leads to other paths is PATH_KEEP.
 */
struct verdict policy_judge(const struct policy *policy, const char *path, bool is_dir);
/*
 * The same for a change between two modes, either of which may be 0. It also holds a file that
 * replaces a held directory, and a new program or module where the host searches for those.
 */
struct verdict policy_judge_change(const struct policy *policy, const char *path, mode_t old,
				   mode_t new);

/* Whether a tool can make the path again, if git ignores it. */
enum rebuildable policy_rebuildable(const struct policy *policy, const char *path, bool is_dir);

/* For freezing the project. An answer of true also applies to everything below the path. */
bool policy_hides(const struct policy *policy, const char *path, bool is_dir);
/* Whether an ignored directory must be frozen whatever its size. */
bool policy_includes(const struct policy *policy, const char *dir);
/* Changes whenever the answers for freezing do. */
uint64_t policy_fingerprint(const struct policy *policy);
/* Changes whenever the settings or the references hold other paths. */
uint64_t policy_holds_fingerprint(const struct policy *policy);
