#include "merge/append.h"

#include <string.h>

struct line {
	const char *text;
	size_t len;
};

struct lines {
	LIST_OF(struct line);
};

static void lines_release(struct lines *lines)
{
	free(lines->at);
}

static void lines_add(struct lines *lines, const struct buffer *text)
{
	for (size_t offset = 0; offset < text->len;) {
		const char *start = text->data + offset;
		const char *end = memchr(start, '\n', text->len - offset);
		size_t len = end ? (size_t)(end - start) : text->len - offset;

		*list_push(lines) = (struct line){ start, len };
		offset += len + 1;
	}
}

static int compare_lines(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	if (left->len != right->len)
		return left->len < right->len ? -1 : 1;
	return memcmp(left->text, right->text, left->len);
}

int append_new_lines(const struct version *base, const struct version *target,
		     const struct version *session, struct buffer *merged)
{
	AUTO(buffer) before = { 0 };
	AUTO(buffer) after = { 0 };
	AUTO(buffer) added = { 0 };
	AUTO(lines) known = { 0 };
	AUTO(lines) offered = { 0 };
	int r = version_read(base, APPEND_MAX_SIZE, &before);

	if (r < 0)
		return r;
	r = version_read(session, APPEND_MAX_SIZE, &after);
	if (r < 0)
		return r;
	r = version_read(target, APPEND_MAX_SIZE, merged);
	if (r < 0)
		return r;
	lines_add(&known, &before);
	lines_add(&known, merged);
	lines_add(&offered, &after);
	list_sort(&known, compare_lines);
	list_each (line, &offered) {
		if (list_search(&known, line, compare_lines))
			continue;
		buffer_add(&added, line->text, line->len);
		buffer_add_text(&added, "\n");
	}
	if (added.len && merged->len && merged->data[merged->len - 1] != '\n')
		buffer_add_text(merged, "\n");
	buffer_add(merged, added.data, added.len);
	return added.len > 0;
}
