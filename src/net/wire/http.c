#include "session/net/http.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <string.h>

struct span http_next_line(struct span *head)
{
	const char *end = memchr(head->at, '\n', head->len);
	struct span line = { head->at, end ? end - head->at : 0 };

	if (!end)
		return line;
	head->at += line.len + 1;
	head->len -= line.len + 1;
	if (line.len && end[-1] == '\r')
		line.len--;
	return line;
}

struct span http_head(const void *bytes, size_t len)
{
	struct span rest = { bytes, len };
	size_t before;

	do
		before = rest.len;
	while (http_next_line(&rest).len);
	return (struct span){ bytes, rest.len == before ? 0 : len - rest.len };
}

bool http_field(struct span line, const char *name, struct span *value)
{
	size_t start = strlen(name) + 1, end = line.len;

	if (end < start || line.at[start - 1] != ':' || strncasecmp(line.at, name, start - 1) != 0)
		return false;
	while (start < end && isblank((unsigned char)line.at[start]))
		start++;
	while (start < end && isblank((unsigned char)line.at[end - 1]))
		end--;
	if (value)
		*value = (struct span){ line.at + start, end - start };
	return true;
}

bool span_starts_with(struct span span, const char *prefix)
{
	return span.len >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

char *url_unescape(const char *text, const char *end)
{
	char *plain = xcalloc(end - text + 1, 1);

	for (char *out = plain; text < end; out++) {
		*out = *text++;
		if (*out == '%' && end - text >= 2 && isxdigit((unsigned char)text[0]) &&
		    isxdigit((unsigned char)text[1])) {
			*out = (char)strtol((char[]){ text[0], text[1], '\0' }, NULL, 16);
			text += 2;
		}
	}
	return plain;
}

char *encode_basic(const char *login)
{
	char *encoded = xcalloc(BASE64_ENCODE_RAW_LENGTH(strlen(login)) + 1, 1);

	base64_encode_raw(encoded, strlen(login), (const uint8_t *)login);
	return encoded;
}
