/* Reading binary messages. What lies past the end reads as zeroes and sets `overrun`. */
#pragma once

#include "session/util/memory.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

/* The next `len` bytes, as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, size_t len)
{
	struct cursor part = { .at = cursor->at, .left = len };

	if (len > cursor->left) {
		cursor->left = part.left = 0;
		cursor->overrun = part.overrun = true;
		return part;
	}
	cursor->at += len;
	cursor->left -= len;
	return part;
}

/* A big-endian number of `size` bytes. */
static inline size_t cursor_number(struct cursor *cursor, size_t size)
{
	struct cursor digits = cursor_take(cursor, size);
	size_t number = 0;

	for (size_t i = 0; i < digits.left; i++)
		number = number << 8 | digits.at[i];
	return number;
}

/* Bytes that follow their count, which has `size` bytes. */
static inline struct cursor cursor_counted(struct cursor *cursor, size_t size)
{
	return cursor_take(cursor, cursor_number(cursor, size));
}
