/*
 * The one table of what a session sees of a tree, and of what a commit does with each path in it.
 * Paths are relative to the tree. Queries change nothing, and any thread may make them.
 */
#pragma once

#include "session/config/rebuildable.h"
#include "session/config/settings.h"

enum path_class {
	PATH_ORDINARY,
	PATH_HELD,   /* applied only when approved */
	PATH_KEEP,   /* an agent's own record, applied unseen */
	PATH_APPEND, /* the same, but its new lines are added to the host's file */
	PATH_DROP,   /* never applied, and not worth a word */
	PATH_HIDDEN, /* of the project: never frozen, never applied */
};

struct verdict {
	enum path_class class;
	const char *reason;   /* for held and hidden paths, as a phrase; static */
	bool drops_deletions; /* its deletion is never applied */
};

struct policy;

/* The project's policy. It also holds the files that hooks and env-command name. */
ALLOCATOR struct policy *policy_for_project(const struct settings *settings);
/* That of the TREE_STATE tree of this name. Everything is held if its profile is gone. */
int policy_for_state(struct policy **policy, const struct settings *settings, const char *tree,
		     struct error *err);
/* Accepts NULL. */
void policy_free(struct policy *policy);

/* Holds one more path and all below it, such as the target of core.hooksPath. */
void policy_hold(struct policy *policy, const char *path, const char *static_reason);
/*
 * Where a held path at the top of the real project is a symlink to another place in it, holds
 * that too. It reads the disk, and matters only to policy_judge().
 */
void policy_follow_links(struct policy *policy, const char *root);
/* The same for what a glob names below the real directory `dir`, and for the entries of those. */
void policy_hold_targets(struct policy *policy, const char *root, const char *dir,
			 const char *pattern, const char *static_reason);

/*
 * What is below a path of some class has that class too. A file or symlink in the place of a held
 * path's parent is held, so ask about both sides of a change of type. In an agent's state, a
 * directory that only leads to other paths is PATH_KEEP.
 */
struct verdict policy_judge(const struct policy *policy, const char *path, bool is_dir);

/* Whether a tool can make the path again, if git ignores it. */
enum rebuildable policy_rebuildable(const struct policy *policy, const char *path, bool is_dir);

/* For freezing the project. Each also holds for all below a path that it holds for. */
bool policy_hides(const struct policy *policy, const char *path, bool is_dir);
/* Installed packages, but not the caches among them. Whether git ignores them is not checked. */
bool policy_is_packages(const struct policy *policy, const char *path, bool is_dir);
/* Whether an ignored directory must be frozen whatever its size. */
bool policy_includes(const struct policy *policy, const char *dir);
/* Changes whenever the answers for freezing do. */
uint64_t policy_fingerprint(const struct policy *policy);
