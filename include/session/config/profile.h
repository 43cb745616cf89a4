/* Profiles: what an agent needs in a session, and what comes home of the state that it keeps. */
#pragma once

#include "session/config/settings.h"

/* In a pattern or a JSON member's path, stands for the name that the agent gives the project. */
#define THE_PROJECT "{project}"
/* In a pattern, the same for the main checkout, if the project is a linked worktree. */
#define THE_MAIN_CHECKOUT "{main}"

/* A directory such as ~/.claude. Its lists are patterns; what none of them names is dropped. */
struct agent_state {
	char *path;	/* absolute */
	char *variable; /* moves it, as CLAUDE_CONFIG_DIR does; may be NULL */
	/* Holds a directory for each project, named after its path unless a file there tells. */
	char *per_project, *owner_file;
	/* A session sees these... */
	struct strings ordinary, hold, keep, show;
	/* ...these where the JSON member `marker` names the project: by file, or by line... */
	struct strings keep_marked, append;
	char *marker;
	/* ...and these never, though what it adds comes home. */
	struct strings collect;
	/* Overrides all the others. */
	struct strings hide;
	/* Members of held files that are only bookkeeping; see bookkeeping.h. */
	struct strings remember;
	/* Names at the top that last only for a run. */
	struct strings transient;
};

/* A JSON file of which each session gets a private copy, with only the members listed. */
struct agent_file {
	char *path;
	struct strings copy;
	struct strings commands; /* members, at any depth, whose commands the agent runs */
	struct strings remember; /* answers that later sessions of the project get too */
	/* Lists of the keys that the user was asked about, each by its last `key_tail` bytes. */
	struct strings key_answers;
	uint64_t key_tail;
	/* What a session adds to these members is held, in that file of the state directory. */
	struct strings hold;
	char *held_in;
	char *held_how; /* how to use that file, as a phrase */
};

/* The login that sessions share, apart from the host's. */
struct agent_login {
	char *file;	/* the credential's name; NULL if there is no login */
	char *variable; /* tells the agent of its directory; if NULL, it is linked into the state */
	char *account;	/* the JSON member that names the account */
	char *account_file; /* where the agent writes that, if not in the credential */
	char *token;	    /* the JSON member without which the credential is no login; or NULL */
	char *key_file; /* a second file that is shared, with a key that the user typed; or NULL */
	char *key_member; /* the member of the agent's JSON file that has such a key; or NULL */
	char *file_key;	  /* the member of the credential that has such a key; or NULL */
	char *hostname;	  /* for the sandbox, if the agent encrypts its key with that; or NULL */
	char *how;	  /* how to log in, as a phrase */
};

/* The agent's own settings, which may choose its provider. The lists have members (members.h). */
struct own_settings {
	struct strings env;	  /* variables that it gives itself */
	struct strings urls;	  /* base URLs */
	struct strings keys;	  /* any of these makes a login needless */
	struct strings key_names; /* their values are the names of variables that hold keys */
	struct strings secrets;	  /* their values are keys */
	char *in_project;	  /* a directory of the project that has such files too; or NULL */
	char *root_only;	  /* a path that the agent ignores unless root owns it; or NULL */
	char *default_file;	  /* the system-wide file that the agent reads first; or NULL */
	struct strings defaults;  /* "MEMBER=VALUE", for the sandbox's copy of that file */
};

/* Another way to reach a model, such as a cloud or a local server. */
struct provider {
	char *name;
	struct strings conditions; /* it is used if any holds */
	struct strings env, hosts, urls;
	struct strings keys; /* variables that are passed, and make credentials needless */
	struct strings credentials, credential_files; /* only the user can grant these */
};

/* Where the agent reads instructions, apart from the user's and the project's. */
struct agent_instructions {
	struct strings paths; /* the first at which a sandbox can have a file of ours is used */
	char *toml_key;	      /* if set, the file is TOML, and this key holds the text */
	char *manifest;	      /* a JSON file beside it, which makes the directory an extension */
};

/* How to start the agent again in a conversation that it has had. */
struct agent_resume {
	struct strings transcripts; /* patterns, in the state directory */
	/* The words to add, in which "{id}" and "{prompt}" are replaced. */
	struct strings arguments, prompt, headless_prompt;
	struct strings headless; /* options and subcommands with which it has no screen */
	/* Options that take no value, or several. Any other takes one, if one follows. */
	struct strings switches, lists;
	struct strings dropped; /* options that give a prompt or choose a conversation */
};

struct profile {
	char *name;
	struct strings commands;  /* the programs that it is picked for */
	struct strings env;	  /* as in the settings */
	struct strings keys;	  /* variables that make a login needless */
	struct strings key_hosts; /* the rules of their scope (net/scope.h); if empty, `hosts` */
	struct strings url_variables; /* variables that hold the provider's base URL */
	struct strings ro;	      /* paths, shown if they exist */
	struct strings hosts;
	struct ports publish; /* for the login's callback */
	struct agent_state state;
	struct agent_file file;
	struct agent_login login;
	struct agent_instructions instructions;
	struct agent_resume resume;
	struct own_settings own_settings;
	LIST(struct provider) providers;

	/* These are not read from its file, but found in the agent's own settings for a run. */
	struct strings urls;
	struct strings named_keys; /* those of `keys` that the profile itself does not have */
	bool needs_no_login;
};

struct profiles {
	LIST_OF(struct profile);
};

/* Those that we ship, extended by the system's and the user's files. */
int profiles_load(struct profiles *profiles, struct error *err);
/* Adds a profile, or adds to the one of that name. */
int profiles_parse(struct profiles *profiles, const char *name, const char *text, size_t len,
		   const char *file, struct error *err);
const struct profile *profiles_find(const struct profiles *profiles, const char *name);
/* The same, but refuses an unknown name. */
int profiles_get(const struct profiles *profiles, const char *name, const struct profile **profile,
		 struct error *err);
/* Whether that program is the profile's agent. */
bool profile_is_for(const struct profile *profile, const char *program);
/* The one that the settings name, else the command's, else NULL. */
int profiles_choose(const struct profiles *profiles, const struct settings *settings,
		    const char *program, const struct profile **profile, struct error *err);
void profiles_release(struct profiles *profiles);

/* The value in the last "NAME=VALUE" of a list, or NULL. */
const char *variable_given(const struct strings *list, const char *name);
/* Appends the base URLs that the agent will be given. */
void profile_urls(const struct profile *profile, const struct settings *settings,
		  struct strings *urls);
