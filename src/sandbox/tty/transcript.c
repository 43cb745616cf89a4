#include "session/sandbox/transcript.h"

#include "sandbox/tty/escape.h"
#include "session/util/quote.h"

#include <string.h>
#include <sys/param.h>

#define MAX_ROWS 250
#define MAX_COLUMNS 500
#define MAX_SCROLLBACK 1000

struct row {
	int len;
	char (*cells)[4]; /* UTF-8, padded with NULs; NULL until the row is used */
};

struct page {
	struct row *all[MAX_SCROLLBACK + MAX_ROWS];
	struct row **rows; /* the screen; what has scrolled off is at negative indexes */
	int scrollback, height, width;
	int top, bottom; /* the rows that scroll */
	int x, y, saved_x, saved_y;
	bool has_size;
};

static void move_to(struct page *page, int x, int y)
{
	page->x = MAX(0, MIN(x, page->width - 1));
	page->y = MAX(0, MIN(y, page->height - 1));
}

static void clear_rows(struct page *page, int first, int end)
{
	while (first < end)
		page->rows[first++]->len = 0;
}

/* Moves the rows from `first` to `last` up, or down if `count` is negative. */
static void scroll(struct page *page, int first, int last, int count)
{
	struct row *gone[MAX_ROWS], **rows = page->rows + first;
	int len = last + 1 - first, n = MIN(MIN(abs(count), len), MAX_ROWS);
	int from = count > 0 ? 0 : len - n, to = len - n - from;

	if (len <= 0)
		return;
	memcpy(gone, rows + from, n * sizeof(struct row *));
	memmove(rows + (count > 0 ? 0 : n), rows + (count > 0 ? n : 0),
		(len - n) * sizeof(struct row *));
	memcpy(rows + to, gone, n * sizeof(struct row *));
	clear_rows(page, first + to, first + to + n);
}

static void scroll_up(struct page *page, int count)
{
	scroll(page, page->top ?: -page->scrollback, page->bottom,
	       MIN(count, page->bottom + 1 - page->top));
}

static void line_feed(struct page *page)
{
	if (page->y == page->bottom)
		scroll_up(page, 1);
	else if (page->y < page->height - 1)
		page->y++;
}

static void blank(struct row *row, int first, int end)
{
	for (; first < MIN(end, row->len); first++)
		memcpy(row->cells[first], " \0\0", 4);
}

static void put(struct page *page, const char *character, size_t len)
{
	struct row *row;
	int old;

	if (page->x >= page->width) {
		page->x = 0;
		line_feed(page);
	}
	row = page->rows[page->y];
	if (!row->cells)
		row->cells = xrealloc(NULL, MAX_COLUMNS, sizeof(*row->cells));
	old = row->len;
	row->len = MAX(old, page->x + 1);
	blank(row, old, page->x);
	memset(row->cells[page->x], 0, 4);
	memcpy(row->cells[page->x++], character, len);
}

static void put_text(struct page *page, const char *at, const char *end)
{
	for (size_t len; at < end; at += len ?: 1) {
		len = printable_length(at, end - at);
		if (len)
			put(page, at, len);
		else if (*at == '\b' || *at == '\t')
			move_to(page, *at == '\b' ? page->x - 1 : (page->x | 7) + 1, page->y);
		else if (*at == '\n')
			line_feed(page);
		if (*at == '\r' || (*at == '\n' && !page->has_size))
			page->x = 0;
	}
}

/* `part` is 0 for after the cursor, 1 for before it, and 2 for both. */
static void erase(struct page *page, unsigned part, bool whole_screen)
{
	struct row *row = page->rows[page->y];

	if (part == 1)
		blank(row, 0, page->x + 1);
	else
		row->len = part ? 0 : MIN(row->len, page->x);
	if (whole_screen && part != 0)
		clear_rows(page, 0, page->y);
	if (whole_screen && part != 1)
		clear_rows(page, page->y + 1, page->height);
}

static void resize(struct page *page, int height, int width)
{
	height = MAX(1, MIN(height ?: 24, MAX_ROWS));
	if (page->y >= height)
		scroll(page, -page->scrollback, page->height - 1, page->y + 1 - height);
	clear_rows(page, height, page->height);
	page->height = height;
	page->width = MAX(1, MIN(width ?: 80, MAX_COLUMNS));
	page->top = 0;
	page->bottom = height - 1;
	move_to(page, page->x, page->y);
}

static void set_region(struct page *page, int top, int bottom)
{
	bottom = MIN(bottom ?: page->height, page->height);
	if (top >= bottom)
		return;
	page->top = top - 1;
	page->bottom = bottom - 1;
	move_to(page, 0, 0);
}

static void obey_csi(struct page *page, const struct token *token)
{
	int n = (int)token->params[0] ?: 1, second = (int)token->params[1];
	int x = page->x, y = page->y;
	char final = token->final;

	if (strchr("AF", final))
		move_to(page, final == 'A' ? x : 0, y - n);
	else if (strchr("BE", final))
		move_to(page, final == 'B' ? x : 0, y + n);
	else if (strchr("CD", final))
		move_to(page, final == 'C' ? x + n : x - n, y);
	else if (final == 'G')
		move_to(page, n - 1, y);
	else if (strchr("Hfd", final))
		move_to(page, final == 'd' ? x : second - 1, n - 1);
	else if (strchr("JK", final))
		erase(page, token->params[0], final == 'J');
	else if (final == 'X')
		blank(page->rows[y], x, x + n);
	else if (strchr("LM", final))
		scroll(page, y, page->bottom, final == 'M' ? n : -n);
	else if (final == 'S')
		scroll_up(page, n);
	else if (final == 'T')
		scroll(page, page->top, page->bottom, -n);
	else if (final == 'r')
		set_region(page, n, second);
}

static void obey_escape(struct page *page, char final)
{
	if (final == '7') {
		page->saved_x = page->x;
		page->saved_y = page->y;
	} else if (final == '8') {
		move_to(page, page->saved_x, page->saved_y);
	} else if (final == 'D') {
		line_feed(page);
	} else if (final == 'M' && page->y == page->top) {
		scroll(page, page->top, page->bottom, -1);
	} else if (final == 'M') {
		move_to(page, page->x, page->y - 1);
	}
}

static void obey(struct page *page, const struct token *token)
{
	if (token->kind == TOKEN_TEXT) {
		put_text(page, token->bytes, token->bytes + token->len);
	} else if (token_is_csi(token, 0, 't') && token->params[0] == 8) {
		resize(page, (int)token->params[1], (int)token->params[2]);
		page->has_size = true;
	} else if (token_is_csi(token, '?', 'h') && token->params[0] == 1049) {
		clear_rows(page, -page->scrollback, page->height);
	} else if (token_is_csi(token, 0, token->final)) {
		obey_csi(page, token);
	} else if (token->kind == TOKEN_ESCAPE && !token->intermediate) {
		obey_escape(page, token->final);
	}
}

static int trimmed_length(const struct row *row)
{
	int len = row->len;

	while (len && row->cells[len - 1][0] == ' ')
		len--;
	return len;
}

static void add_lines(const struct page *page, struct strings *lines)
{
	int first, end = page->height;

	while (end > -page->scrollback && !trimmed_length(page->rows[end - 1]))
		end--;
	first = MAX(end, 0) - page->scrollback;
	while (first < end && !trimmed_length(page->rows[first]))
		first++;
	for (; first < end; first++) {
		const struct row *row = page->rows[first];
		AUTO(buffer) line = { 0 };

		for (int x = 0, len = trimmed_length(row); x < len; x++)
			buffer_add(&line, row->cells[x], strnlen(row->cells[x], 4));
		strings_add(lines, buffer_text(&line));
	}
}

void transcript_lines(const char *bytes, size_t len, size_t max_lines, struct strings *lines)
{
	struct page page = { .scrollback = (int)MIN(max_lines, MAX_SCROLLBACK) };
	int count = page.scrollback + MAX_ROWS;
	AUTO_FREE struct row *rows = xcalloc(count, sizeof(*rows));
	AUTO(escape_reader) reader = { 0 };
	struct token token;

	page.rows = page.all + page.scrollback;
	for (int i = 0; i < count; i++)
		page.all[i] = &rows[i];
	resize(&page, 1, MAX_COLUMNS);
	for (const char *at = bytes; escape_next(&reader, &at, bytes + len, &token);)
		obey(&page, &token);
	add_lines(&page, lines);
	for (int i = 0; i < count; i++)
		free(rows[i].cells);
}
