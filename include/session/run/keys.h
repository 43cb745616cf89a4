/*
 * The keys that a command can use but not read: its profile's, and the user's tokens. The sandbox
 * gets placeholders, and the keeper (net/keeper.h) gets the keys. The order of calls:
 *
 *   keys_begin()       after the gateway's fork, and as early as possible
 *   keys_add_mounts()  unless the sandbox is another run's
 *   keys_withhold()    just before the command starts, after provision_fetch_keys()
 *   keys_end()         before the gateway stops
 */
#pragma once

#include "session/net/keeper.h"
#include "session/run/provision.h"
#include "session/sandbox/mounts.h"

struct run_keys {
	struct kept_keys kept;
	size_t variables;      /* the first so many are variables; the others are in files */
	struct buffer trusted; /* the user's own CAs and the keeper's, in PEM */
	bool needs_keeper;
	bool needs_ca; /* some host of theirs speaks TLS */
	bool has_mounts, granted;
	int keeper; /* -1 without one */
};

/* The likely keys that this process has copied so far, from settings, flags and variables. */
struct strings keys_in_memory(const struct settings *settings);

/* Finds the keys and their hosts, and may start the keeper. */
int keys_begin(struct run_keys *keys, const struct provision *provision,
	       const struct session *session, struct error *err);
/* Mounts the files that will hold the CA's certificate. */
int keys_add_mounts(struct run_keys *keys, const struct session *session, struct mounts *mounts,
		    struct error *err);
/* Fetches the tokens, gives all keys to the keeper, and leaves their placeholders in `env`. */
int keys_withhold(struct run_keys *keys, const struct provision *provision,
		  const struct session *session, struct strings *env, struct error *err);
/* Tells the user if the keeper has died, and releases `keys`. */
void keys_end(struct run_keys *keys, const struct session *session, bool joined);
