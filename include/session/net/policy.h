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
	DENIED_GREETING, /* its TLS ClientHello or HTTP head cannot be parsed */
	DENIED_REQUEST,	 /* by the keeper, as are the next two */
	DENIED_CERTIFICATE,
	DENIED_ECHO,
	FAILED_KEEPER,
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
 * Judges an address that is about to be dialled. `name` is the name that resolved to it, or "". The
 * owner of a name can point it anywhere, so a more sensitive address needs a more exact rule:
 *   public      any rule that matches, such as *.example.com
 *   private     the user's rule for the exact name or for a range, such as 10.0.0.0/8
 *   this host   the user's rule for the exact name or address, with a port
 *   link-local  the user's rule for the exact address
 */
enum net_verdict net_policy_judge(const struct net_policy *policy, const char *name,
				  struct address address, enum place place, uint16_t port);
