/* Growing bytes. All zeroes is an empty buffer; once added to, `data` ends with a NUL. */
#pragma once

#include "session/util/memory.h"

#include <stdarg.h>
#include <stdint.h>

struct buffer {
	char *data;
	size_t len, capacity;
};

/* Makes room for `more` bytes, and returns where they go. buffer_resize() then counts them. */
char *buffer_reserve(struct buffer *buffer, size_t more);
void buffer_resize(struct buffer *buffer, size_t len);
void buffer_add(struct buffer *buffer, const void *bytes, size_t len);
void buffer_add_text(struct buffer *buffer, const char *text);
/* Appends a big-endian number of up to 8 bytes, as cursor_number() reads it. */
void buffer_add_number(struct buffer *buffer, uint64_t number, size_t size);
PRINTF(2, 3) void buffer_format(struct buffer *buffer, const char *template, ...);
PRINTF(2, 0) void buffer_vformat(struct buffer *buffer, const char *template, va_list args);
/* The content as a string, never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_release(struct buffer *buffer);
