#include "session/merge/lines.h"

#include "session/merge/libraries.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* The unchanged lines by whose indentation libgit2 decides where a change reads best. */
#define MARGIN 8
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
	LIST(uint32_t) starts = { 0 };

	for (const char *line = text; line < end; line = next_line(line, end))
		*list_push(&starts) = line - text;
	*list_push(&starts) = content->len;
	return (struct lines){ text, starts.at, starts.len - 1 };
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

static struct replacement between(const struct line_diff *diff, size_t head, size_t tail)
{
	return (struct replacement){ { head, diff->old.count - tail },
				     { head, diff->new.count - tail } };
}

struct collector {
	struct line_diff *diff;
	size_t skipped;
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

	*list_push(&collector->diff->replacements) = (struct replacement){
		range_of_header(collector->skipped, hunk->old_start, hunk->old_lines),
		range_of_header(collector->skipped, hunk->new_start, hunk->new_lines),
	};
	return 0;
}

static int diff_part(struct line_diff *diff, struct replacement part, struct error *err)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	const git_diff_options options = {
		.version = GIT_DIFF_OPTIONS_VERSION,
		.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC,
	};
	bool is_long = range_length(part.old) + range_length(part.new) > LONG_DIFF;
	struct collector collector = { diff, part.old.start };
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

/* libgit2 hashes all that it is given, twice. It gets only what lies between the equal ends. */
int line_diff_make(struct line_diff *diff, const struct buffer *old, const struct buffer *new,
		   struct error *err)
{
	size_t head = 0, tail = 0, shorter;
	struct replacement middle;

	diff->old = split_lines(old);
	diff->new = split_lines(new);
	shorter = MIN(diff->old.count, diff->new.count);
	while (head < shorter && same_line(diff, head, head))
		head++;
	if (head == diff->old.count && head == diff->new.count)
		return 0;
	while (tail < shorter &&
	       same_line(diff, diff->old.count - 1 - tail, diff->new.count - 1 - tail))
		tail++;
	middle = between(diff, head, MIN(tail, shorter - head));
	if (is_settled(middle, head + tail > shorter) || head + tail > shorter + DIFF_MAX_LINES) {
		*list_push(&diff->replacements) = middle;
		return 0;
	}
	/* Where the ends overlap, the change could lie anywhere in the overlap. */
	head = MIN(head, shorter - tail);
	tail = diff->old.count - middle.old.end;
	return diff_part(diff, between(diff, head - MIN(head, MARGIN), tail - MIN(tail, MARGIN)),
			 err);
}

void line_diff_release(struct line_diff *diff)
{
	free(diff->old.starts);
	free(diff->new.starts);
	free(diff->replacements.at);
	*diff = (struct line_diff){ 0 };
}
