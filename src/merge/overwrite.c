#include "merge/overwrite.h"

#include "session/diff/rename.h"
#include "session/diff/similarity.h"

#include <sys/param.h>

/* An edit within a file's only line leaves no line as it was, but it leaves the line's ends. */
static size_t common_ends(const struct buffer *a, const struct buffer *b)
{
	size_t limit = MIN(a->len, b->len), start = 0, end = 0;

	while (start < limit && a->data[start] == b->data[start])
		start++;
	while (start + end < limit && a->data[a->len - 1 - end] == b->data[b->len - 1 - end])
		end++;
	/* Nearly all text ends with the same newline. */
	return start + end - (end > 0);
}

/* Line ends and indentation are what a formatter changes everywhere at once. */
static void drop_blanks(struct buffer *text)
{
	size_t len = 0;

	for (size_t i = 0; i < text->len; i++)
		if (text->data[i] != ' ' && text->data[i] != '\t' && text->data[i] != '\r')
			text->data[len++] = text->data[i];
	buffer_resize(text, len);
}

int is_overwritten(const struct version *old, const struct version *new)
{
	AUTO(buffer) before = { 0 }, after = { 0 };
	AUTO(chunks) old_chunks = { 0 }, new_chunks = { 0 };
	size_t kept;
	int r;

	if (old->size > RENAME_MAX_SIZE || new->size > RENAME_MAX_SIZE)
		return new->size < old->size / 4;
	r = version_read(old, RENAME_MAX_SIZE, &before);
	if (r < 0)
		return r;
	r = version_read(new, RENAME_MAX_SIZE, &after);
	if (r < 0)
		return r == -EFBIG ? 0 : r;
	drop_blanks(&before);
	drop_blanks(&after);
	chunks_make(&old_chunks, &before);
	chunks_make(&new_chunks, &after);
	kept = MAX(chunks_shared(&old_chunks, &new_chunks), common_ends(&before, &after));
	return kept * 4 < before.len;
}
