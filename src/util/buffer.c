#include "session/util/buffer.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t more)
{
	size_t needed = buffer->len + more + 1;

	if (!buffer->data || needed > buffer->capacity) {
		size_t grown = buffer->capacity + buffer->capacity / 2 + 64;

		buffer->capacity = needed > grown ? needed : grown;
		buffer->data = xrealloc(buffer->data, buffer->capacity, 1);
		buffer->data[buffer->len] = '\0';
	}
	return buffer->data + buffer->len;
}

void buffer_resize(struct buffer *buffer, size_t len)
{
	buffer_reserve(buffer, len > buffer->len ? len - buffer->len : 0);
	buffer->len = len;
	buffer->data[len] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t len)
{
	char *end = buffer_reserve(buffer, len);

	if (len)
		memcpy(end, bytes, len);
	end[len] = '\0';
	buffer->len += len;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_vformat(struct buffer *buffer, const char *template, va_list args)
{
	char *end = buffer_reserve(buffer, 0);
	size_t room = buffer->capacity - buffer->len, len;
	va_list again;

	va_copy(again, args);
	len = vsnprintf(end, room, template, args);
	if (len >= room)
		vsnprintf(buffer_reserve(buffer, len), len + 1, template, again);
	va_end(again);
	buffer->len += len;
}

void buffer_add_number(struct buffer *buffer, uint64_t number, size_t size)
{
	uint64_t bytes = htobe64(number);

	buffer_add(buffer, (char *)&bytes + sizeof(bytes) - size, size);
}

void buffer_format(struct buffer *buffer, const char *template, ...)
{
	va_list args;

	va_start(args, template);
	buffer_vformat(buffer, template, args);
	va_end(args);
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ?: "";
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
