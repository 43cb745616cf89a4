/* Which connections may leave a session. */
#pragma once

#include "session/net/rule.h"

enum net_verdict {
	ALLOWED,
	DENIED_UNLISTED,
	DENIED_PRIVATE,
	DENIED_LINK_LOCAL,
	DENIED_HOST,
	DENIED_RESERVED,
	DENIED_GREETING, /* its TLS or HTTP greeting cannot be read */
	FAILED_UNRESOLVED,
	FAILED_UNREACHABLE,
	FAILED_PROXY,
	FAILED_LIMIT,
	LOG_FULL,
	VERDICT_COUNT,
};

struct net_policy {
	bool open; /* every public host is allowed, listed or not */
	struct rules rules;
};

/* Whether the name may be looked up, and so leave the machine. Port 0 is any. */
bool net_policy_has_name(const struct net_policy *policy, const char *name, uint16_t port);

/*
 * Judges an address that is about to be dialled; `name` led to it, or is "". Whoever owns a name
 * chooses its addresses, so each place needs a rule that says more: a private address needs a
 * range or the user's exact name; the host needs such a name or its very address, with a port;
 * and a link-local address needs to be listed itself.
 */
enum net_verdict net_policy_judge(const struct net_policy *policy, const char *name,
				  struct address address, enum place place, uint16_t port);
