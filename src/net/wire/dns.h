/* As much of DNS's wire format as a stub resolver's server needs. */
#pragma once

#include "session/net/rule.h"

#include <arpa/nameser.h>

/* Holds a question and one address. */
struct dns_message {
	uint8_t bytes[NS_PACKETSZ];
	size_t len;
};

struct dns_query {
	struct hostname name;
	uint16_t type;
	struct dns_message asked; /* its id and question, and nothing else that the sender added */
};

/* Returns the code to reply with, ns_r_noerror for a good query, or -1 if it is no query. */
int dns_parse_query(const void *bytes, size_t len, struct dns_query *query);
/* `address` may be NULL for a reply without one. */
struct dns_message dns_reply(const struct dns_query *query, int code,
			     const struct address *address);
