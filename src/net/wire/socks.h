/*
 * The client's side of SOCKS 5 (RFC 1928), with a password (RFC 1929). At each step, send
 * socks_request() and pass the proxy's reply to socks_read(), until the step is SOCKS_CONNECTED.
 */
#pragma once

#include "session/net/proxy.h"

enum socks_step {
	SOCKS_METHOD,
	SOCKS_LOGIN,
	SOCKS_CONNECT,
	SOCKS_CONNECTED,
};

/* The longest user name or password. */
#define SOCKS_FIELD_MAX 255

/* `host` is a name or an address. */
void socks_request(enum socks_step step, const struct proxy *proxy, const char *host, uint16_t port,
		   struct buffer *out);
/*
 * Returns the length of the reply that `bytes` start with, and advances the step. Returns 0 if the
 * reply is not yet whole, and -1 if it is a refusal or malformed.
 */
int socks_read(enum socks_step *step, const struct proxy *proxy, struct span bytes);
