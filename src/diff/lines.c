#include "session/diff/lines.h"

#include "session/diff/libraries.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* The unchanged lines by whose indentation libgit2 decides where a change reads best. */
/* How much git looks at. */
#define BINARY_PROBE 8000
#define MARGIN 8
/* So many equal lines part two changes, if they come within this many removed and added ones. */
#define RUN 24
#define MAX_DISTANCE 128
/* libgit2 needs some 150 bytes a line, so diffs longer than this take turns. */
#define LONG_DIFF 10000

static const char *next_line(const char *text, const char *end)
{
	const char *newline = memchr(text, '\n', end - text);

	return newline ? newline + 1 : end;
}

size_t count_lines(const char *text, size_t len)
{
	size_t count = 0;

	for (size_t done = 0; done < len; done = next_line(text + done, text + len) - text)
		count++;
	return count;
}

static struct lines split_lines(const struct buffer *content)
{
	const char *text = buffer_text(content), *end = text + content->len;
	struct lines lines = { .text = text };
	size_t capacity = 0;

	for (const char *line = text;; line = next_line(line, end), lines.count++) {
		if (lines.count == capacity) {
			capacity += capacity / 2 + 512;
			lines.starts = xrealloc(lines.starts, capacity, sizeof(*lines.starts));
		}
		lines.starts[lines.count] = line - text;
		if (line == end)
			return lines;
	}
}

void lines_copy(const struct lines *lines, struct range range, struct buffer *out)
{
	buffer_add(out, line_text(lines, range.start), lines_size(lines, range));
}

static bool same_line(const struct line_diff *diff, size_t old, size_t new)
{
	size_t length = line_length(&diff->old, old);

	return length == line_length(&diff->new, new) &&
	       memcmp(line_text(&diff->old, old), line_text(&diff->new, new), length) == 0;
}

/* Parts are diffed one by one, so a change at the start of one may touch the one before. */
static void add_replacement(struct line_diff *diff, struct replacement next)
{
	struct replacement *last =
		diff->replacements.len ? &diff->replacements.at[diff->replacements.len - 1] : NULL;

	if (last && last->old.end == next.old.start) {
		last->old.end = next.old.end;
		last->new.end = next.new.end;
	} else {
		*list_push(&diff->replacements) = next;
	}
}

struct collector {
	struct line_diff *diff;
	struct replacement part;
};

/* In a hunk's header lines count from 1, and an empty range names the line before it. */
static struct range range_of_header(size_t skipped, int first, int count)
{
	size_t start = skipped + first - !!count;

	return (struct range){ start, start + count };
}

static int collect(UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk, void *context)
{
	const struct collector *collector = context;

	add_replacement(collector->diff, (struct replacement){
						 range_of_header(collector->part.old.start,
								 hunk->old_start, hunk->old_lines),
						 range_of_header(collector->part.new.start,
								 hunk->new_start, hunk->new_lines),
					 });
	return 0;
}

static int ask_libgit2(struct line_diff *diff, struct replacement part, struct error *err)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	const git_diff_options options = {
		.version = GIT_DIFF_OPTIONS_VERSION,
		.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC,
	};
	bool is_long = range_length(part.old) + range_length(part.new) > LONG_DIFF;
	struct collector collector = { diff, part };
	int r = libgit2_load(err);

	if (r < 0)
		return r;
	if (is_long)
		pthread_mutex_lock(&turn);
	r = libgit2.git_diff_buffers(
		line_text(&diff->old, part.old.start), lines_size(&diff->old, part.old), NULL,
		line_text(&diff->new, part.new.start), lines_size(&diff->new, part.new), NULL,
		&options, NULL, NULL, collect, NULL, &collector);
	if (is_long)
		pthread_mutex_unlock(&turn);
	return r < 0 ? refuse(err, EIO, "%s", libgit2_error()) : 0;
}

/* Whether there is nothing to choose, or too much: most edits are of the first kind. */
static bool is_settled(struct replacement middle, bool can_slide)
{
	size_t old = range_length(middle.old), new = range_length(middle.new);

	if (MAX(old, new) > DIFF_MAX_LINES)
		return true;
	return !can_slide && (!old || !new || (old == 1 && new == 1));
}

static struct replacement trim(struct replacement part, size_t head, size_t tail)
{
	return (struct replacement){ { part.old.start + head, part.old.end - tail },
				     { part.new.start + head, part.new.end - tail } };
}

static size_t shorter_side(struct replacement part)
{
	return MIN(range_length(part.old), range_length(part.new));
}

/* How many lines are equal at the start of `part`, up to `limit`. */
static size_t equal_head(const struct line_diff *diff, struct replacement part, size_t limit)
{
	size_t head = 0;

	limit = MIN(limit, shorter_side(part));
	while (head < limit && same_line(diff, part.old.start + head, part.new.start + head))
		head++;
	return head;
}

static int diff_part(struct line_diff *diff, struct replacement part, struct error *err)
{
	size_t shorter = shorter_side(part), head = equal_head(diff, part, SIZE_MAX), tail = 0;
	struct replacement middle;

	if (head == range_length(part.old) && head == range_length(part.new))
		return 0;
	while (tail < shorter && same_line(diff, part.old.end - 1 - tail, part.new.end - 1 - tail))
		tail++;
	middle = trim(part, head, MIN(tail, shorter - head));
	if (is_settled(middle, head + tail > shorter) || head + tail > shorter + DIFF_MAX_LINES) {
		add_replacement(diff, middle);
		return 0;
	}
	/* Where the ends overlap, the change could lie anywhere in the overlap. */
	head = MIN(head, shorter - tail);
	tail = part.old.end - middle.old.end;
	return ask_libgit2(diff, trim(part, head - MIN(head, MARGIN), tail - MIN(tail, MARGIN)),
			   err);
}

/* Up to the middle of the nearest long run of equal lines after the first change; else all. */
static struct replacement first_part(const struct line_diff *diff, struct replacement all)
{
	const struct replacement rest = trim(all, equal_head(diff, all, SIZE_MAX), 0);

	for (size_t distance = 1; distance <= MAX_DISTANCE && shorter_side(rest) >= RUN;
	     distance++) {
		for (size_t removed = 0; removed <= distance; removed++) {
			struct replacement run = rest;

			run.old.start += removed;
			run.new.start += distance - removed;
			if (run.old.start + RUN <= run.old.end &&
			    run.new.start + RUN <= run.new.end &&equal_head(diff, run, RUN) == RUN)
				return (struct replacement){
					{ all.old.start, run.old.start + RUN / 2 },
					{ all.new.start, run.new.start + RUN / 2 }
				};
		}
	}
	return all;
}

/*
 * libgit2 hashes all that it is given with a slow SHA-1, which makes it slower than git. So it gets
 * only the neighbourhood of each change, and only where there is something to choose.
 */
int line_diff_make(struct line_diff *diff, const struct buffer *old, const struct buffer *new,
		   struct error *err)
{
	struct replacement rest;

	diff->old = split_lines(old);
	diff->new = split_lines(new);
	rest = (struct replacement){ { 0, diff->old.count }, { 0, diff->new.count } };
	while (range_length(rest.old) || range_length(rest.new)) {
		struct replacement part = first_part(diff, rest);
		int r = diff_part(diff, part, err);

		if (r < 0)
			return r;
		rest.old.start = part.old.end;
		rest.new.start = part.new.end;
	}
	return 0;
}

void line_diff_release(struct line_diff *diff)
{
	free(diff->old.starts);
	free(diff->new.starts);
	free(diff->replacements.at);
	*diff = (struct line_diff){ 0 };
}

bool text_is_binary(const struct buffer *content)
{
	return memchr(buffer_text(content), '\0', MIN(content->len, BINARY_PROBE));
}
