/*
 * What passes the filter has no request for the clipboard, passes it again unchanged, and does not
 * depend on how the bytes arrive. Its transcript is printable.
 */
#include "fuzz.h"

#include "sandbox/tty/monitor.h"
#include "sandbox/tty/recording.h"
#include "session/sandbox/transcript.h"
#include "session/util/quote.h"

#include <string.h>

static void filter(const char *at, size_t len, size_t step, struct buffer *out)
{
	AUTO(escape_reader) reader = { 0 };
	struct monitor monitor = { 0 };
	struct modes modes = { 0 };
	struct token token;

	for (const char *end = at + len; at < end;) {
		const char *stop = (size_t)(end - at) > step ? at + step : end;

		while (escape_next(&reader, &at, stop, &token)) {
			answer_to(&token, false);
			if (route_of(&token) == ROUTE_NOWHERE)
				continue;
			modes_follow(&modes, &token);
			monitor_output(&monitor, &token, 1000);
			buffer_add(out, token.bytes, token.len);
		}
	}
	require(!strpbrk(monitor.activity.message, "\033\a\n"));
}

static bool same(const struct buffer *a, const struct buffer *b)
{
	return a->len == b->len && memcmp(buffer_text(a), buffer_text(b), a->len) == 0;
}

/* Looks at the bytes without the reader's help. */
static void check_harmless(const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		char *rest;

		require((uint8_t)text[i] != 0xc2 || (uint8_t)text[i + 1] >= 0xa0);
		require((text[i] & 0xe0) != 0x80 || (i && text[i - 1] & 0x80));
		if (text[i] != '\033' || text[i + 1] != ']')
			continue;
		if (strtoul(text + i + 2, &rest, 10) == 52)
			require(rest[strcspn(rest, "?\a\033")] != '?');
		require(strtoul(text + i + 2, NULL, 10) != 5522);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(buffer) whole = { 0 }, piecemeal = { 0 }, again = { 0 };
	AUTO(strings) lines = { 0 };

	filter((const char *)data, size, size, &whole);
	filter((const char *)data, size, 1, &piecemeal);
	filter(buffer_text(&whole), whole.len, 7, &again);
	require(same(&whole, &piecemeal) && same(&whole, &again));
	check_harmless(buffer_text(&whole), whole.len);

	transcript_lines((const char *)data, size, size % 8, &lines);
	require(lines.len <= size % 8);
	list_each (line, &lines)
		for (const char *at = *line; *at; at += printable_length(at, strlen(at)))
			require(printable_length(at, strlen(at)));
	return 0;
}
