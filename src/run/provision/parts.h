/* What the files in this directory offer each other. */
#pragma once

#include "session/config/references.h"
#include "session/config/state.h"
#include "session/run/provision.h"
#include "session/sandbox/mounts.h"

#include <jansson.h>

/* visibility.c */

/* The sandbox as it is planned so far. The functions that show something add to `mounts`. */
struct visibility {
	const struct provision *provision;
	const struct trees *trees;
	struct mounts *mounts;
};

/* Resolves only $HOME: if "/home" links to "/data", "/home/me/a" becomes "/data/me/a". */
ALLOCATOR char *under_real_home(const struct provision *provision, const char *path);
/* Where a path leads in the sandbox, which has only some of the host's symlinks. */
ALLOCATOR char *sandbox_path(const struct visibility *visibility, const char *path);
/* Whether something of the host's is at a path of the sandbox already. */
bool visibility_has(const struct visibility *visibility, const char *inside);
/* Whether the path is in an agent's state, where a session has only what the profile names. */
bool visibility_is_filtered(const struct visibility *visibility, const char *inside);
/* Whether to show this real path would show the home, the store, an agent's state or the like. */
bool too_broad(const struct provision *provision, const char *real);
/* Whether the way to a path leads through the project, whose symlinks anyone may have made. */
bool passes_project(const struct provision *provision, const char *path);
/* Shows a file or directory read-only, unless it is shown, too broad or passes the project. */
void visibility_show(const struct visibility *visibility, const char *path, const char *reason);

/* env.c */

void env_set(struct strings *env, const char *name, const char *value);
/* Sets a variable to the first line of `file`, or if that is NULL, of what `command` prints. */
int env_fetch(const struct provision *provision, struct strings *env, const char *name,
	      const char *file, const char *command, struct error *err);

/* named.c, named-checks.c and named-show.c */

/* Shows what the user's settings name: hooks, imports, MCP servers, plugins and certificates. */
void named_show(const struct visibility *visibility, const struct session *session);
/* Appends the paths of the certificates among those, wherever they are. */
void named_certificates(const struct provision *provision, struct strings *paths);
/* Whether the file exists, and neither the project nor an agent had a say in where it leads. */
bool is_users_own(const struct provision *provision, const char *path);
/* The same, and no symlink leads it out of a repository, and the sandbox has no version of it. */
bool may_be_shown(const struct provision *provision, const char *path);
/* Whether the instructions in `file` can make a session see `path`. If not, that is recorded. */
bool may_be_imported(const struct provision *provision, const char *file, const char *path);
/* Whether the file has a certificate, or a list of revoked ones, in PEM format. */
bool has_certificate(const char *path);
/* Shows one of the resolver's results with what it needs to run, unless it may hold a secret. */
void reference_show(const struct visibility *visibility, const struct reference *reference);
/* Records that the sandbox lacks `path`, and advises 'ro' unless that is a store of secrets. */
void missing_add_path(const struct provision *provision, const char *path, const char *why);

/* state.c and secrets.c */

/* Fills `agents` with the command's own agent, and any other that has state on the host. */
void agents_find(struct provision *provision);
/* Appends a tree for each agent's state, without layers. */
void agents_plan(const struct provision *provision, struct trees *trees);
/* Freezes what the profile lets a session see of that tree's source. */
int agents_freeze(const struct provision *provision, const struct tree *tree, struct stack *stack,
		  struct error *err);
/* Shows the targets of the user's own symlinks in the agents' state. */
void agents_show_links(const struct visibility *visibility);
/* Covers the settings of the agents that the command is not, wherever those have secrets. */
void agents_cover_secrets(const struct visibility *visibility, struct project *project);

/* tools.c */

/* Appends a tree for each package cache that is worth one. */
void caches_plan(const struct provision *provision, struct trees *trees);
/* Shows the user's toolchains, and the programs on PATH. */
void tools_show(const struct visibility *visibility);
/* Shows the command's own program, with its package and its interpreter. */
void command_show(const struct visibility *visibility);
/* Shows the program at an absolute path, with the installation that it is a part of. */
void program_show(const struct visibility *visibility, const char *path, const char *reason);

/* home.c and json.c. The first `old_trees` trees of the session are those of earlier runs. */

/* Writes a file into a new tree. Does nothing for a path in an old tree, which is the agent's. */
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
/* Sets a member in the session's JSON file of the command's agent, or removes it for NULL. */
int agent_file_set(const struct provision *provision, const struct session *session,
		   const char *member, json_t *value);
/* What sessions get of the host's JSON file of an agent, and its `key_answers`. Needs no lock. */
json_t *agent_file_copy(const struct session *session, const struct profile *profile);
/* The member at a path such as "tokens/account_id", borrowed; or NULL. */
json_t *json_member(json_t *object, const char *path);
/* Sets it. NULL removes it, with the objects that this leaves empty. */
void json_member_set(json_t *object, const char *path, json_t *value);

/* mcp.c */

/* The servers in the user's own settings for an agent, as a new object of them by name. */
json_t *mcp_servers(const struct provision *provision, const struct session *session,
		    const struct profile *profile);
/* Appends the strings in one member of a server, such as "args". */
void mcp_server_values(json_t *server, const char *key, struct strings *values);
/* Adds the MCP servers of an agent's `whole` JSON file to `copy`, without their secrets. */
void mcp_copy_servers(json_t *whole, json_t *copy, const char *root);
/* Adds to `env` what the setting 'mcp' grants, and records the servers that lack something. */
void mcp_add_environment(const struct provision *provision, const struct session *session,
			 struct strings *env);

/* login.c; see also session/run/login.h */

/* "logins/PROFILE" and the suffix, relative to the store. */
ALLOCATOR char *login_path(const struct profile *profile, const char *suffix);
/* For an agent that cannot be told where its credential is, puts a symlink into its state. */
int login_link(const struct provision *provision, const struct session *session, struct error *err);
void login_add_mount(const struct provision *provision, struct mounts *mounts);

#define SSH_AGENT_MOUNT "/run/ssh-agent"
