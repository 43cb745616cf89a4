/*
 * Keys that stay outside the sandbox. The agent gets a placeholder for each. The gateway hands the
 * connections to a key's hosts over to the keeper, a confined process that ends their TLS, puts the
 * key in the placeholder's place, and sends the request on through the gateway. No other process
 * can do that, so if the keeper dies, no key is sent.
 *
 * A sandbox has at most one keeper. The first run that has a key starts it, be that a guest, and it
 * ends with the gateway. The order of calls:
 *   keeper_open()     after gateway_start(); the keeper makes its CA while the caller goes on
 *   keeper_grant()    once the keys have their values, and the sandbox has its plan
 *   keeper_check()    before gateway_stop()
 */
#pragma once

#include "session/net/scope.h"
#include "session/util/error.h"

/* Its socket in the session's directory. */
#define NET_KEEPER "keeper.socket"
#define PLACEHOLDER_PREFIX "placeholder-for-"
#define KEYS_MAX 64
/* A shorter key is a dummy for a local server, and may well occur as a word in other text. */
#define SECRET_MIN 16

struct kept_key {
	char *name; /* for messages */
	char *placeholder;
	char *value;	/* NULL until it is fetched */
	char *header;	/* carries it, besides the usual headers; may be NULL */
	bool automatic; /* it is also added to requests that have no credential */
	struct scope scope;
};

struct kept_keys {
	LIST_OF(struct kept_key);
};

void kept_key_release(struct kept_key *key);
void kept_keys_release(struct kept_keys *keys);

/*
 * Returns a connection to the keeper of the session in `dir`, which it forks if there is none. A
 * new keeper trusts the PEM certificates in `roots`, besides the system's.
 */
int keeper_open(int dir, const struct kept_keys *keys, const struct buffer *roots,
		struct error *err);
/*
 * Gives the keeper those keys that have a value. If it has another key under the same placeholder,
 * the new one's is changed. Appends the certificates of the keeper's CAs, in PEM.
 */
int keeper_grant(int keeper, int dir, struct kept_keys *keys, struct buffer *certificates,
		 struct error *err);
/* Fails if the keeper has ended. */
int keeper_check(int keeper, struct error *err);
