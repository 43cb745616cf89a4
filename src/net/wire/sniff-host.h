/*
 * The host that a client asks for in its first bytes: TLS's server name, or HTTP's Host. Many
 * sites share an address, so an allowed name could otherwise give access to all the others.
 */
#pragma once

#include "session/net/rule.h"

enum sniff_result {
	SNIFF_PARTIAL,
	SNIFF_NAMED,
	SNIFF_NAMELESS, /* another protocol, or no name was sent */
	SNIFF_BAD,	/* malformed, too long, or with two names */
};

enum sniff_result sniff_host(const void *bytes, size_t len, struct hostname *name);
