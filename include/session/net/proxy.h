/* The proxies that the host itself is set to use, and how to ask an HTTP one. */
#pragma once

#include "session/net/http.h"
#include "session/net/rule.h"
#include "session/util/buffer.h"
#include "session/util/error.h"

#define HTTP_PORT 80
#define HTTPS_PORT 443

enum proxy_kind {
	PROXY_HTTP,
	PROXY_SOCKS5,  /* is given addresses */
	PROXY_SOCKS5H, /* is given names */
};

struct proxy {
	enum proxy_kind kind;
	struct hostname host; /* a name or an address; "" if there is no proxy */
	uint16_t port;
	char *user, *password; /* both NULL, or neither */
};

struct proxies {
	struct proxy http, https;
	struct rules bypass;
};

/* Reads http_proxy, https_proxy, all_proxy and no_proxy, in either letter case. */
int proxies_load(struct proxies *proxies, struct error *err);
void proxies_release(struct proxies *proxies);
/*
 * "[SCHEME://][USER:PASSWORD@]HOST[:PORT]", where the scheme is http, socks5 or socks5h. Returns
 * NULL, or what is wrong as a phrase. Either way, proxies_release() frees what it has set.
 */
const char *proxy_parse(const char *url, struct proxy *proxy);

/* The proxy for a name or an address, or NULL to go direct. Port 0 is any. */
const struct proxy *proxy_for(const struct proxies *proxies, const char *host, uint16_t port);

/* Appends a CONNECT request. */
void proxy_connect(const struct proxy *proxy, const char *host, uint16_t port, struct buffer *out);
/* Whether the head of the proxy's answer grants the CONNECT. */
bool proxy_granted(struct span head);
/*
 * Proxies refuse CONNECT to port 80, and want the request itself. This rewrites a client's request
 * head for the proxy. It adds "Connection: close", so that no later request on the connection can
 * name another host.
 */
bool proxy_forward(const struct proxy *proxy, const char *host, struct span head,
		   struct buffer *out);
