/* An agent's own settings, read as the agent will read them in a session. */
#pragma once

#include "session/config/members.h"
#include "session/run/provision.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

/* The settings files in one directory. */
struct source {
	const struct provision *provision;
	const struct profile *profile;
	const char *dir;   /* NULL if there are none */
	json_t *documents; /* by name, read when they are first needed */
	json_t *variables; /* those that the files give to the agent */
};

/* Those of the user. A directory in the project is not the user's own, even if it is the state. */
struct source source_open_users(const struct provision *provision, const struct profile *profile);
void source_release(struct source *source);
/* Adds the values of a member to `found`, as members_find() does. */
void source_find(const struct source *source, const char *member, json_t *found);
/* Appends the values of those members that are strings, and not empty. */
void source_find_strings(const struct source *source, const struct strings *members,
			 struct strings *values);
struct source source_open(const struct provision *provision, const struct profile *profile,
			  const char *dir);
/* The value that the agent will have, or NULL. One that is yet to be fetched reads as "1". */
const char *source_variable(const struct source *source, const char *name);
/* Whether one of the provider's conditions holds. */
bool source_chooses(const struct source *source, const struct provider *provider);
/* Fills in a "${NAME:-DEFAULT}", where the value may have only those characters, or any if NULL. */
char *source_expand(const struct source *source, const char *text, const char *characters);
/* The name of the member at those steps. */
const char *last_step(const char *steps);
