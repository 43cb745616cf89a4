/* What the files behind provision.h offer each other. */
#pragma once

#include "session/config/state.h"
#include "session/run/provision.h"
#include "session/sandbox/mounts.h"

#include <jansson.h>

/* Paths, as the sandbox will have them. */

struct visibility {
	const struct provision *provision;
	const struct trees *trees;
	struct mounts *mounts;
};

/* The same path, but for a symlink in $HOME's own name. */
ALLOCATOR char *under_real_home(const struct provision *provision, const char *path);
/* The innermost tree that a path lies in, or NULL. */
const struct tree *tree_holding(const struct trees *trees, const char *path);
/* Where a path leads in the sandbox, which has only some of the host's symlinks. */
ALLOCATOR char *visibility_landing(const struct visibility *visibility, const char *path);
/* Whether something of the host's is at a landing already. */
bool visibility_has(const struct visibility *visibility, const char *landing);
/* Whether to show this real path would show the home, the store, an agent's state or the like. */
bool too_broad(const struct provision *provision, const char *real);
/* Whether the way to a path leads through the project, whose symlinks anyone may have made. */
bool passes_project(const struct provision *provision, const char *path);
/* Shows a file or directory read-only, unless it is shown, too broad or passes the project. */
void visibility_show(const struct visibility *visibility, const char *path, const char *reason);

/* Agents' state. */

void agents_find(struct provision *provision);
void agents_plan(const struct provision *provision, struct trees *trees);
int agents_freeze(const struct provision *provision, const struct tree *tree, struct stack *stack,
		  struct error *err);
void agents_show_links(const struct visibility *visibility);
/* Covers the settings of the agents that the command is not, wherever those have secrets. */
void agents_cover_secrets(const struct visibility *visibility, struct project *project);

/* Tools. */

void caches_plan(const struct provision *provision, struct trees *trees);
void tools_show(const struct visibility *visibility);
/* The command's own program, with its package and its interpreter. */
void command_show(const struct visibility *visibility);

/* Files that a new session starts with. */

/* Writes a file into a tree that no agent has had yet. Does nothing for a path in any other. */
int seed_file(const struct provision *provision, const struct session *session, size_t old_trees,
	      const char *path, const struct buffer *text, struct error *err);
int seed_dotfiles(const struct provision *provision, const struct session *session,
		  size_t old_trees, struct error *err);
int seed_agent_file(const struct provision *provision, const struct session *session,
		    size_t old_trees, const struct profile *profile, struct error *err);
/* Saves what the user has answered in this session, for later ones. */
void remember_answers(const struct provision *provision, const struct session *session);

/* A JSON file that an agent wrote at `path` of the session, or NULL. */
json_t *session_json(const struct provision *provision, const struct session *session,
		     const char *path);
/* The member at a path such as "tokens/account_id", borrowed; or NULL. */
json_t *json_member(json_t *object, const char *path);

/* The shared login. */

#define LOGINS "logins"
#define LOGIN_MOUNT "/run/login"

/* In the store. */
ALLOCATOR char *login_path(const struct profile *profile, const char *suffix);
int login_link(const struct provision *provision, const struct session *session, struct error *err);
int login_mount(struct provision *provision, struct mounts *mounts, struct error *err);
void login_announce(const struct provision *provision);
void login_finish(struct provision *provision, const struct session *session);
/* Returns whether there was one. */
int login_clear(const struct store *store, const struct profile *profile, struct error *err);

#define SSH_AGENT_MOUNT "/run/ssh-agent"
