/*
 * Reading a binary format, such as a DNS query or git's index, with bounds checks. A read past the
 * end gives zeroes and sets `overrun`, so a parser need only check once, when it has finished.
 */
#pragma once

#include "session/util/memory.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

/* Consumes `len` bytes, and returns a cursor over them. After an overrun that cursor is empty. */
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

/* Consumes a big-endian number of `size` bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	struct cursor digits = cursor_take(cursor, size);
	uint64_t number = 0;

	for (size_t i = 0; i < digits.left; i++)
		number = number << 8 | digits.at[i];
	return number;
}

/* Consumes a length of `size` bytes and then that many bytes, and returns a cursor over those. */
static inline struct cursor cursor_counted(struct cursor *cursor, size_t size)
{
	return cursor_take(cursor, cursor_number(cursor, size));
}
