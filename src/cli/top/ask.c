/* Questions at the foot of the dashboard, and the editing of a line in answer. */
#include "cli/top/screen.h"
#include "cli/top/top.h"
#include "session/util/text.h"

#include <ctype.h>
#include <limits.h>
#include <wchar.h>

int top_choose(struct top *top, const char *template, ...)
{
	AUTO(buffer) question = { 0 };
	va_list args;
	int key;

	va_start(args, template);
	buffer_vformat(&question, template, args);
	va_end(args);
	buffer_add_text(&question, " [y/n]");
	top->question = (struct question){ question.data };
	do
		key = top_wait_for_key(top);
	while (screen_is_pasting() && !top->is_done);
	top->question = (struct question){ 0 };
	return key;
}

static size_t character_before(const struct buffer *text, size_t at)
{
	while (at && (text->data[--at] & 0xc0) == 0x80)
		continue;
	return at;
}

static size_t character_after(const struct buffer *text, size_t at)
{
	while (at < text->len && (text->data[++at] & 0xc0) == 0x80)
		continue;
	return at;
}

static size_t word_before(const struct buffer *text, size_t at)
{
	while (at && isspace((unsigned char)text->data[at - 1]))
		at--;
	while (at && !isspace((unsigned char)text->data[at - 1]))
		at--;
	return at;
}

/* These return where the cursor is afterwards. */
static size_t erase(struct buffer *text, size_t from, size_t to)
{
	if (from < to) {
		memmove(text->data + from, text->data + to, text->len - to);
		buffer_resize(text, text->len - (to - from));
	}
	return from;
}

static size_t insert(struct buffer *text, size_t at, int key)
{
	char bytes[MB_LEN_MAX];
	size_t len = wcrtomb(bytes, key, &(mbstate_t){ 0 });

	if (len > sizeof(bytes) || !key || key >= PRESSED_UP)
		return at;
	buffer_add(text, bytes, len);
	memmove(text->data + at + len, text->data + at, text->len - len - at);
	memcpy(text->data + at, bytes, len);
	return at + len;
}

static size_t edit(struct buffer *text, size_t at, int key)
{
	switch (key) {
	case PRESSED_LEFT:
		return character_before(text, at);
	case PRESSED_RIGHT:
		return character_after(text, at);
	case PRESSED_HOME:
	case CONTROL('a'):
		return 0;
	case PRESSED_END:
	case CONTROL('e'):
		return text->len;
	case PRESSED_BACKSPACE:
	case CONTROL('h'):
		return erase(text, character_before(text, at), at);
	case PRESSED_DELETE:
		return erase(text, at, character_after(text, at));
	case CONTROL('w'):
		return erase(text, word_before(text, at), at);
	case CONTROL('u'):
		return erase(text, 0, at);
	case CONTROL('k'):
		return erase(text, at, text->len);
	default:
		return key < ' ' ? at : insert(text, at, key);
	}
}

bool top_ask(struct top *top, const char *question, struct buffer *answer)
{
	int key;

	top->question = (struct question){ question, answer, answer->len };
	for (size_t *at = &top->question.cursor;;) {
		key = top_wait_for_key(top);
		if (screen_is_pasting() && !top->is_done)
			*at = insert(answer, *at, key);
		else if (key == PRESSED_ENTER || key == PRESSED_ESCAPE || key == CONTROL('c'))
			break;
		else
			*at = edit(answer, *at, key);
	}
	top->question = (struct question){ 0 };
	return key == PRESSED_ENTER;
}
