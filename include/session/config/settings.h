/*
 * The config module reads the user's settings, and decides from them what a session may see and
 * what a commit holds back. This header has the settings; policy.h has the decisions.
 *
 * Settings are read in this order: the system's file, the user's file, that file's sections for
 * this project, the project's own file, and flags. A later value overrides an earlier one, or adds
 * to a list. Until the user trusts the project's file, that file can only tighten the sandbox.
 *
 * Call settings_load(), then settings_set() for each flag, and settings_free() at the end.
 */
#pragma once

#include "session/config/limits.h"
#include "session/config/token.h"
#include "session/util/buffer.h"
#include "session/util/error.h"
#include "session/util/list.h"

#define USER_SETTINGS "config.ini"
#define PROJECT_SETTINGS ".session.ini"
#define FROM_FLAG "command line"

/* From the most open to the most closed. */
enum net_mode {
	NET_HOST,
	NET_PUBLIC,
	NET_ALLOW,
	NET_NONE,
};

enum hook {
	HOOK_PRE_RUN,
	HOOK_POST_RUN,
	HOOK_PRE_COMMIT,
	HOOK_POST_COMMIT,
	HOOK_POST_DISCARD,
	HOOK_ATTENTION,
	HOOK_COUNT,
};

struct ports {
	LIST_OF(uint16_t);
};

/* One line of a file, or one flag. */
struct assignment {
	const char *key;
	char *value;
	char *origin; /* "FILE:LINE", "default" or FROM_FLAG */
	bool ignored; /* it loosens, and its file is not trusted */
	bool overridden;
};

struct settings {
	char *root; /* the project's real path */

	char *profile;		     /* NULL to choose by the command's name */
	struct strings ro, rw;	     /* absolute paths */
	struct strings env;	     /* NAME, PREFIX*, or NAME=VALUE */
	struct strings env_files;    /* NAME=PATH */
	struct strings env_commands; /* NAME=COMMAND */
	struct strings mcp;	     /* the MCP servers that get their secrets */
	bool toolchains, ssh_agent, gpu, directory_renames, sudo;

	struct tokens tokens;
	bool keys_inside; /* the profiles' keys are passed, and not kept outside */

	struct limits limits;
	bool command_log;
	struct strings denied_programs; /* names, without a directory */

	/* Patterns; see policy.h. */
	struct strings hide, hold, packages, include;
	uint64_t copy_limit;
	uint64_t trash_size, trash_age; /* bytes; milliseconds */

	enum net_mode net;
	struct strings allow_hosts; /* as written */
	struct ports host_ports, publish;

	char detach_key; /* a control character, or 0 */

	char *test; /* a shell command that each merged result must pass, or NULL */
	struct strings hooks[HOOK_COUNT]; /* shell commands */

	/* The sections of other projects, or NULL. They have no effect, but their keys are in
	 * memory. */
	struct settings *other_projects;
	LIST(struct assignment) assignments; /* all, in the order in which they were made */

	/* Borrowed, or NULL. Set it before making many policies, and none reads the profiles again.
	 */
	const struct profiles *profiles;
};

/* Whether init must see each program that starts. */
static inline bool settings_watch_commands(const struct settings *settings)
{
	return settings->command_log || settings->denied_programs.len;
}

/* Where text comes from, and so what it may do. */
enum settings_source {
	SOURCE_USER, /* or the system */
	SOURCE_TRUSTED_PROJECT,
	SOURCE_PROJECT, /* may only tighten */
};

/* The defaults. */
ALLOCATOR struct settings *settings_new(const char *root);
/* The defaults and every file. Leaves NULL in *settings on failure. */
int settings_load(struct settings **settings, const char *root, struct error *err);
/* Applies the content of a file. Reads no other. */
int settings_parse(struct settings *settings, const struct buffer *text, const char *file,
		   enum settings_source source, struct error *err);
/*
 * Applies a flag, which has its key's name: "ro", "rw", "env", "mcp", "net", "allow-host",
 * "host-port", "publish", "profile". Paths are relative to `cwd`. A bad value is a usage error.
 */
int settings_set(struct settings *settings, const char *name, const char *value, const char *cwd,
		 struct error *err);
/* Accepts NULL. */
void settings_free(struct settings *settings);

/* The end of the value if a key may be written there, as in "NAME=KEY" or "command=echo KEY"; or
 * NULL. */
const char *assignment_private_part(const struct assignment *assignment);
/* Where a value of a key was last given, for messages about it. */
const char *settings_origin(const struct settings *settings, const char *key, const char *value);
/* The same for an item of a list of strings. */
const char *settings_list_origin(const struct settings *settings, const char *key, size_t index);
const char *hook_name(enum hook hook);

/* Adds a line to this project's section of the user's file, such as "allow-host = HOST". */
int settings_save(const struct settings *settings, const char *key, const char *value,
		  struct error *err);
/* The user's file, or NULL without a home. */
char *settings_user_file(void);
/* Appends the directories of the system's files and of the user's. */
void settings_directories(struct strings *dirs);
