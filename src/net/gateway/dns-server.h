/* Receiving the sandbox's DNS queries and sending their replies, over UDP and TCP. */
#pragma once

#include "net/gateway/loop.h"
#include "net/wire/dns.h"

struct dns_request {
	struct gateway_loop *loop;
	struct dns_query query;
	struct dns_stream *stream; /* NULL for UDP */
	struct sockaddr_in sender; /* only for UDP */
};

/* Gets each well-formed query. It must reply exactly once, now or later through a copy. */
typedef void dns_request_fn(const struct dns_request *request);
void dns_server_start(struct gateway_loop *loop, dns_request_fn *on_request);

/* If the reply is too long for UDP, the client is told to ask again over TCP. */
void dns_server_send(const struct dns_request *request, const void *reply, size_t len);
/* Sends a reply that holds no records. */
void dns_server_send_code(const struct dns_request *request, int code);
