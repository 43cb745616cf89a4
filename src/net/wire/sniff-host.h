/*
 * The host that a client asks for in its first bytes: TLS's server name, or HTTP's Host. Many
 * sites share an address, so an allowed name could otherwise be a door to all the others.
 */
#pragma once

#include "session/net/rule.h"

enum greeting {
	GREETING_PARTIAL,
	GREETING_NAMED,
	GREETING_NAMELESS, /* another protocol, or no name was sent */
	GREETING_BAD,	   /* malformed, too long, or with two names */
};

enum greeting greeting_parse(const void *bytes, size_t len, struct hostname *name);
