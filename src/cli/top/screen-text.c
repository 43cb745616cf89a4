/* Text whose width on the screen is known, whoever wrote it. */
#include "cli/top/screen.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>
#include <wchar.h>

#define TAB_WIDTH 8
/* A taller pile of accents would cover the line above. */
#define ACCENTS_MAX 2

/* The width of the character in these bytes, or -1 if the locale has no such character. */
static int character_width(const char *text, size_t len)
{
	wchar_t character;

	if (!len || mbrtowc(&character, text, len, &(mbstate_t){ 0 }) != len)
		return -1;
	return wcwidth(character);
}

/* Terminals disagree on how wide these make the character before them. */
static bool is_variation_selector(const char *text, size_t len)
{
	return len == 3 && !memcmp(text, "\xef\xb8", 2) && (unsigned char)text[2] < 0x90;
}

static int add_escape(struct buffer *out, const char *byte)
{
	size_t before = out->len;

	if (*byte == '\n')
		buffer_add_text(out, "\\n");
	else
		buffer_add_visible(out, byte, 1);
	return (int)(out->len - before);
}

void screen_clean(struct buffer *out, const char *text, size_t len)
{
	int column = 0, accents = ACCENTS_MAX;

	for (size_t i = 0, step; i < len; i += step ?: 1) {
		int width;

		step = printable_length(text + i, len - i);
		width = character_width(text + i, step);
		if (is_variation_selector(text + i, step))
			continue;
		accents = width ? 0 : accents + 1;
		if (text[i] == '\t') {
			width = TAB_WIDTH - column % TAB_WIDTH;
			buffer_format(out, "%*s", width, "");
		} else if (width < 0 || accents > ACCENTS_MAX) {
			width = add_escape(out, text + i);
			step = 1;
			accents = ACCENTS_MAX;
		} else {
			buffer_add(out, text + i, step);
		}
		column += width;
	}
}

size_t screen_fit(const char *clean, int *width)
{
	int room = take(width);
	size_t len = 0;

	while (clean[len]) {
		size_t step = printable_length(clean + len, strnlen(clean + len, MB_LEN_MAX));
		int next = character_width(clean + len, step);

		if (next < 0 || *width + next > room)
			break;
		*width += next;
		len += step;
	}
	return len;
}

int screen_width(const char *text)
{
	AUTO(buffer) clean = { 0 };
	int width = INT_MAX / 2;

	screen_clean(&clean, text, strlen(text));
	screen_fit(buffer_text(&clean), &width);
	return width;
}
