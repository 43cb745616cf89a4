#include "net/wire/sniff-host.h"

#include "session/net/http.h"
#include "session/util/buffer.h"
#include "session/util/cursor.h"

#include <string.h>

enum {
	TLS_HANDSHAKE = 22,
	TLS_MAJOR_VERSION = 3,
	TLS_CLIENT_HELLO = 1,
	TLS_SERVER_NAME = 0,
	TLS_RANDOM_SIZE = 32,
};

static const char *const http_methods[] = { "GET ",    "HEAD ",	   "POST ",    "PUT ",	"PATCH ",
					    "DELETE ", "OPTIONS ", "CONNECT ", "TRACE " };

/* Takes note of a name, given what was found before it. */
static enum sniff_result found_name(enum sniff_result before, const void *text, size_t len,
				    struct hostname *name)
{
	if (before != SNIFF_NAMELESS || !hostname_parse(text, len, name))
		return SNIFF_BAD;
	return SNIFF_NAMED;
}

static enum sniff_result parse_client_hello(struct cursor hello, struct hostname *name)
{
	enum sniff_result found = SNIFF_NAMELESS;
	struct cursor extensions;

	cursor_take(&hello, 2 + TLS_RANDOM_SIZE);
	cursor_counted(&hello, 1); /* session */
	cursor_counted(&hello, 2); /* ciphers */
	cursor_counted(&hello, 1); /* compression */
	extensions = hello.left ? cursor_counted(&hello, 2) : hello;
	while (extensions.left) {
		size_t type = cursor_number(&extensions, 2);
		struct cursor content = cursor_counted(&extensions, 2);
		struct cursor names = cursor_counted(&content, 2), text;

		if (type != TLS_SERVER_NAME)
			continue;
		cursor_take(&names, 1); /* its kind, of which there is one */
		text = cursor_counted(&names, 2);
		found = names.left ? SNIFF_BAD : found_name(found, text.at, text.left, name);
	}
	return extensions.overrun ? SNIFF_BAD : found;
}

/* A handshake message may be cut into any number of records. */
static enum sniff_result parse_tls(struct cursor records, struct hostname *name)
{
	AUTO(buffer) joined = { 0 };

	for (;;) {
		size_t type = cursor_number(&records, 1);
		struct cursor record, message, hello;

		cursor_take(&records, 2); /* version */
		record = cursor_counted(&records, 2);
		if (records.overrun)
			return SNIFF_PARTIAL;
		if (type != TLS_HANDSHAKE || !record.left)
			return SNIFF_BAD;
		buffer_add(&joined, record.at, record.left);
		message = (struct cursor){ .at = (uint8_t *)joined.data, .left = joined.len };
		if (cursor_number(&message, 1) != TLS_CLIENT_HELLO)
			return SNIFF_BAD;
		hello = cursor_counted(&message, 3);
		if (!message.overrun)
			return parse_client_hello(hello, name);
	}
}

/* A line that is not whole is judged by its method, as other protocols may never end it. */
static bool may_be_http(struct span text)
{
	struct span rest = text, line = http_next_line(&rest);

	if (rest.len < text.len)
		return memmem(line.at, line.len, " HTTP/1.", strlen(" HTTP/1."));
	for (size_t i = 0; i < ARRAY_SIZE(http_methods); i++) {
		size_t len = strlen(http_methods[i]);

		if (memcmp(text.at, http_methods[i], len < text.len ? len : text.len) == 0)
			return true;
	}
	return false;
}

static enum sniff_result found_authority(enum sniff_result before, struct span text,
					 struct hostname *name)
{
	size_t len = 0;

	while (len < text.len && text.at[len] != ':' && text.at[len] != '/')
		len++;
	return found_name(before, text.at, len, name);
}

static enum sniff_result parse_http(struct span text, struct hostname *name)
{
	struct span head = http_head(text.at, text.len), line, value;
	enum sniff_result found = SNIFF_NAMELESS;
	const char *space;

	if (!head.len)
		return SNIFF_PARTIAL;
	line = http_next_line(&head);
	space = memchr(line.at, ' ', line.len);
	/* A target that is a whole URL would overrule the Host field. */
	if (!space || (space[1] != '/' && space[1] != '*'))
		return SNIFF_BAD;
	while ((line = http_next_line(&head)).len)
		if (http_field(line, "Host", &value))
			found = found_authority(found, value, name);
	return found;
}

enum sniff_result sniff_host(const void *bytes, size_t len, struct hostname *name)
{
	struct span text = { bytes, len < HEAD_MAX ? len : HEAD_MAX };
	enum sniff_result found = SNIFF_NAMELESS;

	if (len && text.at[0] == TLS_HANDSHAKE && (len == 1 || text.at[1] == TLS_MAJOR_VERSION))
		found = parse_tls((struct cursor){ .at = bytes, .left = text.len }, name);
	else if (may_be_http(text))
		found = parse_http(text, name);
	return found == SNIFF_PARTIAL && len >= HEAD_MAX ? SNIFF_BAD : found;
}
