/* The head of an HTTP/1 message: its first line and its fields, up to the empty line. */
#pragma once

#include "session/util/memory.h"

/* No head, and no TLS ClientHello, may be longer. */
#define HEAD_MAX (32 << 10)

struct span {
	const char *at;
	size_t len;
};

/* The head that `bytes` start with, with its empty line; of length 0 until it is whole. */
struct span http_head(const void *bytes, size_t len);
/* Takes the next line, without its end, off the front. It is empty when there are no more. */
struct span http_next_line(struct span *head);
/* Whether the line is a field of that name, and if so its value. `value` may be NULL. */
bool http_field(struct span line, const char *name, struct span *value);
bool span_starts_with(struct span span, const char *prefix);

/* Decodes each "%XX" of the text up to `end`. */
ALLOCATOR char *url_unescape(const char *text, const char *end);
/* "USER:PASSWORD" as Basic authentication sends it. */
ALLOCATOR char *encode_basic(const char *login);
