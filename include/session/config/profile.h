/* Profiles: what an agent needs in a session, and what comes home of the state that it keeps. */
#pragma once

#include "session/config/settings.h"

/* A directory such as ~/.claude. Its lists are patterns; what none of them names is dropped. */
struct agent_state {
	char *path;	/* absolute */
	char *variable; /* moves it, as CLAUDE_CONFIG_DIR does; may be NULL */
	/* A session sees these... */
	struct strings ordinary, hold, keep, show;
	/* ...these only where they have `marker`: whole files by their start, others by line... */
	struct strings keep_marked, append;
	char *marker;
	/* ...and these never, though what it adds comes home. */
	struct strings collect;
	/* Overrides all the others. */
	struct strings hide;
};

/* A JSON file of which each session gets a private copy, with only the members listed. */
struct agent_file {
	char *path;
	struct strings copy;
	struct strings remember; /* answers that later sessions of the project get too */
};

/* The login that sessions share, apart from the host's. */
struct agent_login {
	char *file;	/* the credential's name; NULL if there is no login */
	char *variable; /* tells the agent of its directory; if NULL, it is linked into the state */
	char *account;	/* the member that names the account, in the credential or the JSON file */
	char *how;	/* how to log in, as a phrase */
};

struct profile {
	char *name;
	struct strings commands;      /* the programs that it is picked for */
	struct strings env;	      /* as in the settings */
	struct strings keys;	      /* variables that make a login needless */
	struct strings url_variables; /* variables that hold the provider's base URL */
	struct strings ro;	      /* paths, shown if they exist */
	struct strings hosts;
	struct ports publish; /* for the login's callback */
	struct agent_state state;
	struct agent_file file;
	struct agent_login login;
};

struct profiles {
	LIST_OF(struct profile);
};

/* Those that we ship, extended by the system's and the user's files. */
int profiles_load(struct profiles *profiles, const struct settings *settings, struct error *err);
const struct profile *profiles_find(const struct profiles *profiles, const char *name);
/* The one that the settings name, else the command's, else NULL. */
int profiles_choose(const struct profiles *profiles, const struct settings *settings,
		    const char *program, const struct profile **profile, struct error *err);
void profiles_release(struct profiles *profiles);

/* Appends the base URLs that the agent will be given. */
void profile_urls(const struct profile *profile, const struct settings *settings,
		  struct strings *urls);
