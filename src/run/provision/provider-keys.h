/* Which keys an agent has, and which hosts each is for. */
#pragma once

#include "run/provision/key-files.h"
#include "session/net/keeper.h"

/* Appends the names of the variables that are keys of an agent. */
void provider_key_variables(const struct profile *profile, struct strings *names);
/* Appends the keys in the host's settings of an agent. */
void provider_find_stored(const struct provision *provision, const struct profile *profile,
			  struct stored_keys *keys);
/*
 * Fills in the scope and header of a key, which is the variable `name` or the member at `steps`. A
 * key that the agent's settings name beside a URL is for that URL alone. Any other is for the
 * profile's hosts, and for the base URLs that have no key of their own.
 */
int provider_scope(const struct provision *provision, const struct profile *profile,
		   const char *name, const char *steps, struct kept_key *key, struct error *err);
