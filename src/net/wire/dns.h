/* As much of DNS's wire format as a stub resolver's server needs. */
#pragma once

#include "session/net/rule.h"

#include <arpa/nameser.h>

/* Holds a question and a few addresses. */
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

/* In place of a code: the reply is too long for UDP. */
#define DNS_TRUNCATED 0x0200

/* A reply that holds no records yet. */
struct dns_message dns_reply(const struct dns_query *query, int code);
/* Adds an A or AAAA record, if there is room. There always is for eight A records. */
void dns_add_address(struct dns_message *reply, struct address address);

/* The size of a message over TCP, with its length field, as far as its first `len` bytes tell. */
size_t dns_frame_size(const void *bytes, size_t len);
