/*
 * From a request as the agent sent it to the request that its server gets. This is the one place
 * where a key enters a request, and it does no input or output.
 */
#pragma once

#include "session/net/keeper.h"

/* Keys are only ever appended, so threads read them without a lock. */
struct keyring {
	struct kept_key at[KEYS_MAX];
	_Atomic size_t len;
};

struct field {
	const char *name, *value;
};

struct request {
	const char *method, *target;
	LIST(struct field) fields;
	const struct buffer *body; /* NULL until it has been read */
};

enum {
	BODY_NONE = -2,
	BODY_CHUNKED = -1
};

/* All zeroes is an empty one. */
struct forward {
	char *url;	      /* the scheme, host and port */
	struct strings lines; /* the fields, without those that frame the body or the connection */
	int64_t length;	      /* of the body */
	bool websocket;
	struct strings secrets; /* what the answer must not show */
	char *refusal;		/* why the request is not sent, as a sentence */
};

enum rewrite_result {
	REWRITE_NEEDS_BODY = 0,
	/* The others are HTTP's status codes. */
	REWRITE_DONE = 200,
	REWRITE_MALFORMED = 400,
	REWRITE_FORBIDDEN = 403,
	REWRITE_MISDIRECTED = 421,
};

/* `origin` is the server that the connection was made to. */
enum rewrite_result rewrite_request(const struct keyring *keys, const struct origin *origin,
				    const struct request *request, struct forward *forward);
void forward_release(struct forward *forward);

/* Whether a field is about one connection or the body's framing, and so is not passed on. */
bool is_hop_field(const char *name);
