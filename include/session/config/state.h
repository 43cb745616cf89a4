/* The policy for an agent's state directory, which its profile gives. */
#pragma once

#include "session/config/policy.h"
#include "session/config/profile.h"

#define STEERS_AGENT "it steers the agent in every project"

struct state_policy;

/*
 * For a tree at `prefix` in the state directory: "", or a symlink that has a tree of its own.
 * Borrows the profile and the project's root.
 */
ALLOCATOR struct state_policy *state_policy_new(const struct profile *profile, const char *root,
						const char *prefix);
void state_policy_free(struct state_policy *policy);

struct verdict state_judge(const struct state_policy *policy, const char *path, bool is_dir);
/* Whether any list of the profile names the path. A commit drops the rest, but it may be work. */
bool state_knows(const struct state_policy *policy, const char *path, bool is_dir);
/* Whether a session gets the host's entry. One that is appended to comes only by its lines. */
bool state_shows(const struct state_policy *policy, const char *path, bool is_dir);
/* Whether JSON text has the profile's marker, and that names the project. */
bool state_is_marked(const struct state_policy *policy, const char *text, size_t len);
uint64_t state_fingerprint(const struct state_policy *policy);

/* A state tree's name is its profile's, then this and the prefix if there is one. */
#define STATE_SEPARATOR '@'
ALLOCATOR char *state_tree_name(const struct profile *profile, const char *prefix);
/* NULL if it is gone. `prefix` points into the name. */
const struct profile *state_tree_profile(const struct profiles *profiles, const char *name,
					 const char **prefix);

/* The main checkout of the linked worktree at `root`, or NULL if that is none. */
char *main_checkout(const char *root);

/* Mixes a list into a fingerprint. */
uint64_t fingerprint_add(uint64_t fingerprint, const struct strings *list);
