/* The entries of an allow list or of no_proxy, such as "*.example.com" or "10.0.0.0/8:5432". */
#pragma once

#include "session/net/address.h"
#include "session/util/list.h"

/* In lower case, without a final dot, and only of letters, digits, '.', '-' and '_'. */
struct hostname {
	char text[254];
};

/* Accepts any letter case and a final dot. What passes is safe on a terminal and in a command. */
bool hostname_parse(const char *text, size_t len, struct hostname *name);
bool hostname_is_loopback(const char *name);

enum rule_kind {
	RULE_NAME,
	RULE_SUFFIX, /* every name below `name`, but not that itself */
	RULE_RANGE,
};

struct rule {
	enum rule_kind kind;
	struct hostname name;
	struct subnet range;
	uint16_t port; /* 0 for all */
	bool users;    /* the user's own, and not a profile's */
};

struct rules {
	LIST_OF(struct rule);
};

/*
 * NAME, *.SUFFIX, ADDRESS or ADDRESS/BITS, each with an optional :PORT and IPv6 then in brackets;
 * or a URL, for its host and port. Returns NULL, or what is wrong as a phrase.
 */
const char *rule_parse(const char *text, struct rule *rule);
/* The shortest text that parses to it. */
ALLOCATOR char *rule_show(const struct rule *rule);
/* HOST:PORT, with brackets around IPv6; HOST alone for port 0. */
ALLOCATOR char *show_host_and_port(const char *host, uint16_t port);

/* Whether it names the host's loopback, and so stands for a host port. */
bool rule_is_loopback(const struct rule *rule);
bool rule_has_name(const struct rule *rule, const char *name);
bool rule_has_address(const struct rule *rule, struct address address);
/* A `port` of 0 stands for any port, and matches every rule. */
bool rule_has_port(const struct rule *rule, uint16_t port);
/* Whether it has both the host, which is a name or an address, and the port. Loopback is one host.
 */
bool rule_has_server(const struct rule *rule, const char *host, uint16_t port);
/* Its name or its first address. */
struct hostname rule_host(const struct rule *rule);
bool rule_equal(const struct rule *a, const struct rule *b);
void rules_release(struct rules *rules);
