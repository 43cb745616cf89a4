/*
 * Keys that stay outside the sandbox. The agent gets a placeholder for each. The gateway hands the
 * connections to a key's hosts over to the keeper, a confined process that ends their TLS, puts the
 * key in the placeholder's place, and sends the request on through the gateway. No other process
 * can do that, so if the keeper dies, no key is sent.
 *
 * A sandbox has at most one keeper. The first run that has a key starts it, be that a guest, and it
 * ends with the gateway. The order of calls:
 *   keeper_open()     after gateway_start()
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

/*
 * The files of certificates that the sandbox trusts, open for appending. Loading GnuTLS and making
 * a CA take 2 ms, which a start need not wait for if it has a lease on the files: whoever opens one
 * then waits in its place, until all who share the lease have closed theirs.
 */
#define TRUST_FILES 2

struct trust_files {
	int fds[TRUST_FILES];
	bool leased;
};

#define TRUST_FILES_INIT          \
	{                         \
		.fds = { -1, -1 } \
	}

void kept_key_release(struct kept_key *key);
void kept_keys_release(struct kept_keys *keys);

/* Sets `leased`, unless one is open elsewhere or the kernel gives no leases. */
void trust_files_lease(struct trust_files *files);
/* Returns a descriptor that becomes readable once someone waits to open one of the files. */
int trust_files_watch(const struct trust_files *files);
int trust_files_append(const struct trust_files *files, const struct buffer *pem);
void trust_files_release(struct trust_files *files);

/*
 * Returns a connection to the keeper of the session in `dir`, which it forks if there is none. A
 * new keeper trusts the PEM certificates in `roots`, besides the system's. If `files` are leased,
 * it adds its first CA to them itself, once one is wanted.
 */
int keeper_open(int dir, const struct buffer *roots, const struct trust_files *files,
		struct error *err);
/*
 * Gives the keeper those keys that have a value. If it has another key under the same placeholder,
 * the new one's is changed. Appends the certificates of the CAs that it has made, in PEM.
 */
int keeper_grant(int keeper, int dir, struct kept_keys *keys, struct buffer *certificates,
		 struct error *err);
/* Fails if the keeper has ended. */
int keeper_check(int keeper, struct error *err);
