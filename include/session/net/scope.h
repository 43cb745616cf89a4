/*
 * The scope of a key: the requests that may carry it. A scope is a list of rules, each written as
 *
 *	[!][METHOD,...:][http://]HOST[:PORT][/PATH]
 *
 * as in "api.example.com" or "GET,HEAD:example.com/v1/models". PATH is a pattern of fnmatch(3). A
 * request must match some rule, and none of those with a "!".
 */
#pragma once

#include "session/net/rule.h"
#include "session/util/buffer.h"

/* A server, as a client names it. */
struct origin {
	struct hostname host; /* a name or an address */
	uint16_t port;
	bool plain; /* without TLS */
};

struct scope_rule {
	char *text;
	bool deny, plain;
	struct rule host;	/* always has a port */
	struct strings methods; /* empty for all */
	char *path;		/* NULL for all */
};

struct scope {
	LIST_OF(struct scope_rule);
};

/* Adds a rule, or a set of them such as "@github". Returns NULL, or what is wrong as a phrase. */
const char *scope_add(struct scope *scope, const char *text);
void scope_release(struct scope *scope);

/* The first rule without a "!" for that server, or NULL. */
const struct scope_rule *scope_find(const struct scope *scope, const char *host, uint16_t port);

struct scope_request {
	const struct origin *origin;
	const char *method;	   /* "WEBSOCKET" for the request that opens one */
	const char *target;	   /* the path and the query, as they were sent */
	bool is_json;		   /* the body is, and has no encoding */
	const struct buffer *body; /* NULL until it has been read */
};

enum scope_verdict {
	SCOPE_OUTSIDE,
	SCOPE_INSIDE,
	SCOPE_DENIED,
	SCOPE_NEEDS_BODY, /* the method GRAPHQL is a POST that has no mutation */
};

enum scope_verdict scope_judge(const struct scope *scope, const struct scope_request *request);
