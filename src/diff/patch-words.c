/*
 * Hunks in which the changed words are marked: "the [-old-]{+new+} word". Unlike git's, this form
 * hides nothing and cannot be forged. Changed white space is marked too, a file's own "[-" is
 * escaped, and each line begins with a space, so that none passes for a header.
 */
#include "diff/patch-words.h"

#include <ctype.h>
#include <string.h>

struct marks {
	const char *open, *close, *color;
};

struct marker {
	struct patch_writer *writer;
	bool in_line; /* the output's last line has begun */
};

/* A text cut into words, runs of blanks, and newlines. */
struct words {
	const char *text;
	LIST(uint32_t) starts; /* one more than there are words */
	struct buffer lines;   /* a word on each, for line_diff_make() */
};

static void words_release(struct words *words)
{
	free(words->starts.at);
	buffer_release(&words->lines);
}

static bool continues_word(char first, char next)
{
	return first != '\n' && next != '\n' &&
	       !isspace((unsigned char)first) == !isspace((unsigned char)next);
}

static void words_split(struct words *words, const struct lines *lines, struct range range)
{
	const char *text = words->text = line_text(lines, range.start);
	size_t len = lines_size(lines, range);

	for (size_t start = 0, end; start < len; start = end) {
		for (end = start + 1; end < len && continues_word(text[start], text[end]);)
			end++;
		*list_push(&words->starts) = start;
		buffer_add(&words->lines, text + start, text[start] == '\n' ? 0 : end - start);
		buffer_add(&words->lines, "\n", 1);
	}
	*list_push(&words->starts) = len;
}

static void begin_line(struct marker *marker)
{
	if (!marker->in_line)
		buffer_format(&marker->writer->text, "%s ", marker->writer->style.margin);
	marker->in_line = true;
}

static void end_line(struct marker *marker)
{
	buffer_add(&marker->writer->text, "\n", 1);
	marker->in_line = false;
}

static void write_escape(struct patch_writer *writer, const char *color, const char *escape)
{
	buffer_format(&writer->text, "%s%s%s%s", writer->style.escape, escape, writer->style.reset,
		      color);
}

static bool is_mark(const char *pair)
{
	return !memcmp(pair, "[-", 2) || !memcmp(pair, "-]", 2) || !memcmp(pair, "{+", 2) ||
	       !memcmp(pair, "+}", 2);
}

static void write_unmarked(struct patch_writer *writer, const char *color, const char *text,
			   size_t len)
{
	size_t written = 0;

	for (size_t i = 1; i < len; i++) {
		if (!is_mark(text + i - 1))
			continue;
		patch_write_content(writer, color, text + written, i - written);
		write_escape(writer, color, "\\");
		written = i;
	}
	patch_write_content(writer, color, text + written, len - written);
}

static void write_span(struct marker *marker, const struct marks *marks, const char *text,
		       size_t len)
{
	struct patch_writer *writer = marker->writer;

	for (const char *end = text + len; text < end;) {
		const char *newline = memchr(text, '\n', end - text);
		/* Unless a whole line comes or goes, its end joins or parts the lines around it. */
		bool shows_newline = newline && *marks->open && marker->in_line;

		begin_line(marker);
		buffer_format(&writer->text, "%s%s", marks->color, marks->open);
		write_unmarked(writer, marks->color, text, (newline ?: end) - text);
		if (shows_newline)
			write_escape(writer, marks->color, "\\n");
		buffer_format(&writer->text, "%s%s", marks->close,
			      *marks->color ? writer->style.reset : "");
		if (newline)
			end_line(marker);
		text = newline ? newline + 1 : end;
	}
}

static void write_words(struct marker *marker, const struct marks *marks, const struct words *words,
			struct range range)
{
	const uint32_t *starts = words->starts.at;

	write_span(marker, marks, words->text + starts[range.start],
		   starts[range.end] - starts[range.start]);
}

static const struct marks unchanged = { "", "", "" };

static int write_replacement(struct marker *marker, const struct line_diff *lines,
			     const struct replacement *replacement, struct error *err)
{
	const struct marks removed = { "[-", "-]", marker->writer->style.removed };
	const struct marks added = { "{+", "+}", marker->writer->style.added };
	AUTO(words) old = { 0 }, new = { 0 };
	AUTO(line_diff) diff = { 0 };
	size_t next = 0;
	int r;

	words_split(&old, &lines->old, replacement->old);
	words_split(&new, &lines->new, replacement->new);
	r = line_diff_make(&diff, &old.lines, &new.lines, err);
	if (r < 0)
		return r;
	list_each (change, &diff.replacements) {
		write_words(marker, &unchanged, &new, (struct range){ next, change->new.start });
		write_words(marker, &removed, &old, change->old);
		write_words(marker, &added, &new, change->new);
		next = change->new.end;
	}
	write_words(marker, &unchanged, &new, (struct range){ next, diff.new.count });
	return 0;
}

static void write_context(struct marker *marker, const struct lines *lines, struct range range)
{
	write_span(marker, &unchanged, line_text(lines, range.start), lines_size(lines, range));
}

int patch_write_words(struct patch_writer *writer, const struct line_diff *diff, struct range hunk,
		      struct replacement extent, struct error *err)
{
	struct marker marker = { writer };
	size_t next = extent.new.start;

	for (size_t i = hunk.start; i < hunk.end; i++) {
		const struct replacement *replacement = &diff->replacements.at[i];
		int r;

		write_context(&marker, &diff->new, (struct range){ next, replacement->new.start });
		r = write_replacement(&marker, diff, replacement, err);
		if (r < 0)
			return r;
		next = replacement->new.end;
	}
	write_context(&marker, &diff->new, (struct range){ next, extent.new.end });
	if (marker.in_line)
		end_line(&marker);
	return 0;
}
