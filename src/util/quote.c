#include "session/util/quote.h"

#include "session/util/text.h"

#include <pthread.h>

/*
 * Code points that a terminal obeys, draws as nothing, or lets reorder their neighbours. The two
 * variation selectors that emoji need are spared.
 */
static const struct {
	uint32_t first, last;
} unprintable[] = {
	{ 0x007f, 0x009f },   { 0x00ad, 0x00ad },   { 0x034f, 0x034f },	  { 0x061c, 0x061c },
	{ 0x115f, 0x1160 },   { 0x17b4, 0x17b5 },   { 0x180b, 0x180f },	  { 0x200b, 0x200f },
	{ 0x2028, 0x202e },   { 0x2060, 0x206f },   { 0x3164, 0x3164 },	  { 0xd800, 0xdfff },
	{ 0xfe00, 0xfe0d },   { 0xfeff, 0xfeff },   { 0xffa0, 0xffa0 },	  { 0xfff9, 0xfffb },
	{ 0x1bca0, 0x1bca3 }, { 0x1d173, 0x1d17a }, { 0xe0000, 0xe0fff }, { 0x110000, UINT32_MAX },
};

size_t printable_length(const char *text, size_t len)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;
	uint32_t point;

	if (bytes[0] < 0x7f)
		return bytes[0] >= ' ';
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	if (length > len)
		return 0;
	point = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unprintable); i++)
		if (point >= unprintable[i].first && point <= unprintable[i].last)
			return 0;
	return point >= smallest[length] ? length : 0;
}

/* How many bytes at the start need no escape, given those to escape and to spare regardless. */
static size_t plain_span(const char *text, size_t len, const char *escaped, const char *spared)
{
	size_t span = 0;

	while (span < len && !strchr(escaped, text[span])) {
		size_t step = printable_length(text + span, len - span);

		if (!step && !strchr(spared, text[span]))
			break;
		span += step ?: 1;
	}
	return span;
}

static void add_escaped(struct buffer *out, const char *text, size_t len, const char *escaped,
			const char *spared)
{
	static const char bytes[] = "\a\b\t\n\v\f\r\"'\\", letters[] = "abtnvfr\"'\\";

	for (const char *end = text + len;; text++) {
		size_t span = plain_span(text, end - text, escaped, spared);
		const char *named;

		buffer_add(out, text, span);
		text += span;
		if (text == end)
			return;
		named = *text ? strchr(bytes, *text) : NULL;
		if (named)
			buffer_format(out, "\\%c", letters[named - bytes]);
		else
			buffer_format(out, "\\%03o", (unsigned char)*text);
	}
}

void buffer_add_quoted(struct buffer *out, const char *name)
{
	size_t len = strlen(name);

	if (plain_span(name, len, "\"\\", "") == len) {
		buffer_add(out, name, len);
		return;
	}
	buffer_add_text(out, "\"");
	add_escaped(out, name, len, "\"\\", "");
	buffer_add_text(out, "\"");
}

struct ring {
	struct buffer slots[8];
	size_t next;
};

static pthread_key_t ring_key;

static void free_ring(void *pointer)
{
	struct ring *ring = pointer;

	for (size_t i = 0; i < ARRAY_SIZE(ring->slots); i++)
		buffer_release(&ring->slots[i]);
	free(ring);
}

static void make_ring_key(void)
{
	pthread_key_create(&ring_key, free_ring);
}

const char *quote(const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct buffer *slot;
	struct ring *ring;

	pthread_once(&once, make_ring_key);
	ring = pthread_getspecific(ring_key) ?: xcalloc(1, sizeof(*ring));
	pthread_setspecific(ring_key, ring);
	slot = &ring->slots[ring->next++ % ARRAY_SIZE(ring->slots)];
	buffer_resize(slot, 0);
	buffer_add_quoted(slot, name);
	return slot->data;
}

void buffer_add_visible(struct buffer *out, const char *text, size_t len)
{
	add_escaped(out, text, len, "", "\n\t");
}

void buffer_add_shell_word(struct buffer *out, const char *word)
{
	static const char bare[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				   "0123456789_-+./:,@%=";
	size_t len = strlen(word);

	if (len && strspn(word, bare) == len) {
		buffer_add(out, word, len);
	} else if (plain_span(word, len, "'", "") == len) {
		buffer_format(out, "'%s'", word);
	} else {
		buffer_add_text(out, "$'");
		add_escaped(out, word, len, "'\\", "");
		buffer_add_text(out, "'");
	}
}

/* To fish, a backslash is special even within single quotes. */
void buffer_add_single_quoted(struct buffer *out, const char *word)
{
	buffer_add_text(out, "'");
	for (; *word; word++)
		buffer_format(out, strchr("'\\", *word) ? "'\\%c'" : "%c", *word);
	buffer_add_text(out, "'");
}
