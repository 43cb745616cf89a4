#include "net/wire/socks.h"

#include "session/util/cursor.h"

#include <string.h>

enum {
	VERSION = 5,
	LOGIN_VERSION = 1,
	METHOD_NONE = 0,
	METHOD_PASSWORD = 2,
	COMMAND_CONNECT = 1,
	TYPE_IPV4 = 1,
	TYPE_NAME = 3,
	TYPE_IPV6 = 4,
	SUCCESS = 0,
};

static void add_byte(struct buffer *out, uint8_t byte)
{
	buffer_add(out, &byte, 1);
}

static void add_counted(struct buffer *out, const char *text)
{
	add_byte(out, strlen(text));
	buffer_add_text(out, text);
}

static void add_host(struct buffer *out, const char *host)
{
	struct address address;
	const void *bytes;
	size_t len;

	if (!address_parse(host, &address)) {
		add_byte(out, TYPE_NAME);
		add_counted(out, host);
		return;
	}
	len = address_bytes(&address, &bytes);
	add_byte(out, address_family(address) == AF_INET ? TYPE_IPV4 : TYPE_IPV6);
	buffer_add(out, bytes, len);
}

void socks_request(enum socks_step step, const struct proxy *proxy, const char *host, uint16_t port,
		   struct buffer *out)
{
	if (step == SOCKS_METHOD) {
		buffer_add(out, (uint8_t[]){ VERSION, proxy->user ? 2 : 1, METHOD_NONE }, 3);
		if (proxy->user)
			add_byte(out, METHOD_PASSWORD);
	} else if (step == SOCKS_LOGIN) {
		add_byte(out, LOGIN_VERSION);
		add_counted(out, proxy->user);
		add_counted(out, proxy->password);
	} else {
		buffer_add(out, (uint8_t[]){ VERSION, COMMAND_CONNECT, 0 }, 3);
		add_host(out, host);
		buffer_add(out, &(uint16_t){ htons(port) }, sizeof(port));
	}
}

/* The address and port that the proxy connected from. Returns false for an unknown type. */
static bool skip_bound_address(struct cursor *reply)
{
	uint64_t type;

	cursor_take(reply, 1); /* reserved */
	type = cursor_number(reply, 1);
	if (type == TYPE_NAME)
		cursor_counted(reply, 1);
	else if (type == TYPE_IPV4)
		cursor_take(reply, sizeof(struct in_addr));
	else if (type == TYPE_IPV6)
		cursor_take(reply, sizeof(struct in6_addr));
	else
		return reply->overrun;
	cursor_take(reply, sizeof(in_port_t));
	return true;
}

int socks_read(enum socks_step *step, const struct proxy *proxy, struct span bytes)
{
	struct cursor reply = { .at = (const uint8_t *)bytes.at, .left = bytes.len };
	uint64_t version = cursor_number(&reply, 1), code = cursor_number(&reply, 1);
	enum socks_step next = *step == SOCKS_CONNECT ? SOCKS_CONNECTED : SOCKS_CONNECT;

	if (reply.overrun)
		return 0;
	/* Proxies differ on the version in their reply to a login. */
	if (version != VERSION && *step != SOCKS_LOGIN)
		return -1;
	if (*step == SOCKS_METHOD && code == METHOD_PASSWORD && proxy->user)
		next = SOCKS_LOGIN;
	else if (code != SUCCESS)
		return -1;
	if (*step == SOCKS_CONNECT && !skip_bound_address(&reply))
		return -1;
	if (reply.overrun)
		return 0;
	*step = next;
	return (int)(bytes.len - reply.left);
}
