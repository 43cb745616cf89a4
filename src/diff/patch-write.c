#include "diff/patch-binary.h"
#include "diff/patch-words.h"

#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <ctype.h>
#include <sys/param.h>

#define FLUSH_SIZE (64 << 10)
#define MAX_HEADING 80
/* Enough for `git apply --3way` to find the object in the largest repositories. */
#define SHORT_NAME 12

void patch_writer_flush(struct patch_writer *writer)
{
	fwrite(buffer_text(&writer->text), 1, writer->text.len, writer->stream);
	buffer_resize(&writer->text, 0);
}

void patch_writer_release(struct patch_writer *writer)
{
	buffer_release(&writer->text);
}

static void make_room(struct patch_writer *writer)
{
	if (writer->stream && writer->text.len >= FLUSH_SIZE)
		patch_writer_flush(writer);
}

static void begin_line(struct patch_writer *writer, const char *color)
{
	if (*writer->style.margin)
		buffer_add_text(&writer->text, writer->style.margin);
	if (*color)
		buffer_add_text(&writer->text, color);
}

static void end_line(struct patch_writer *writer, const char *color)
{
	if (*color)
		buffer_add_text(&writer->text, writer->style.reset);
	buffer_add(&writer->text, "\n", 1);
	make_room(writer);
}

void patch_write_line(struct patch_writer *writer, const char *color, const char *template, ...)
{
	va_list args;

	begin_line(writer, color);
	va_start(args, template);
	buffer_vformat(&writer->text, template, args);
	va_end(args);
	end_line(writer, color);
}

static size_t span_of(const char *text, size_t len, bool printable)
{
	size_t span = 0;

	while (span < MIN(len, FLUSH_SIZE)) {
		size_t step = text[span] == '\t' ? 1 : printable_length(text + span, len - span);

		if (printable != (step > 0))
			break;
		span += step ?: 1;
	}
	return span;
}

/* Escapes have a colour of their own, to tell them from a backslash in the text. */
void patch_write_content(struct patch_writer *writer, const char *color, const char *text,
			 size_t len)
{
	const struct patch_style *style = &writer->style;

	for (const char *end = text + len; text < end; make_room(writer)) {
		size_t span = style->for_people ? span_of(text, end - text, true) : len;

		if (span) {
			buffer_add(&writer->text, text, span);
		} else {
			span = span_of(text, end - text, false);
			buffer_add_text(&writer->text, style->escape);
			buffer_add_visible(&writer->text, text, span);
			buffer_format(&writer->text, "%s%s", style->reset, color);
		}
		text += span;
	}
}

static void write_lines(struct patch_writer *writer, char sign, const char *color,
			const struct lines *lines, struct range range)
{
	for (size_t i = range.start; i < range.end; i++) {
		const char *text = line_text(lines, i);
		size_t len = line_length(lines, i);
		bool is_ended = text[len - 1] == '\n';

		len -= is_ended;
		/* How an unchanged line ends is of no interest. */
		if (writer->style.for_people && sign == ' ' && len && text[len - 1] == '\r')
			len--;
		begin_line(writer, color);
		buffer_add(&writer->text, &sign, 1);
		patch_write_content(writer, color, text, len);
		end_line(writer, color);
		if (!is_ended)
			patch_write_line(writer, "", "\\ No newline at end of file");
	}
}

struct range patch_hunk_from(const struct patch *patch, size_t first, size_t context)
{
	const struct replacement *at = patch->diff.replacements.at;
	size_t end = first + 1;

	while (end < patch->diff.replacements.len &&
	       at[end].old.start - at[end - 1].old.end <= 2 * context)
		end++;
	return (struct range){ first, end };
}

/* The nearest line above that looks like the start of a definition. */
struct heading {
	size_t searched; /* the lines before this one have been looked at */
	const char *text;
	size_t len;
};

static void find_heading(struct heading *heading, const struct lines *lines, size_t below)
{
	for (size_t i = below; i-- > heading->searched;) {
		const char *text = line_text(lines, i);

		if (!isalpha((unsigned char)*text) && *text != '_' && *text != '$')
			continue;
		heading->text = text;
		heading->len = MIN(line_length(lines, i), MAX_HEADING);
		while (heading->len < line_length(lines, i) &&
		       (text[heading->len] & 0xc0) == 0x80 && heading->len > 1)
			heading->len--;
		while (isspace((unsigned char)text[heading->len - 1]))
			heading->len--;
		break;
	}
	heading->searched = below;
}

static void write_range(struct patch_writer *writer, char sign, struct range range)
{
	size_t count = range_length(range);

	if (count == 1)
		buffer_format(&writer->text, " %c%zu", sign, range.start + 1);
	else
		buffer_format(&writer->text, " %c%zu,%zu", sign, range.start + !!count, count);
}

static void write_hunk_header(struct patch_writer *writer, struct replacement extent,
			      const struct heading *heading)
{
	begin_line(writer, writer->style.range);
	buffer_add_text(&writer->text, "@@");
	write_range(writer, '-', extent.old);
	write_range(writer, '+', extent.new);
	buffer_format(&writer->text, " @@%s%s", writer->style.reset, heading->len ? " " : "");
	if (heading->len)
		patch_write_content(writer, "", heading->text, heading->len);
	end_line(writer, "");
}

/* The hunk with its context, which stops short of any replacement that is not in it. */
static struct replacement extent_of(const struct line_diff *diff, struct range hunk, size_t context)
{
	const struct replacement *first = &diff->replacements.at[hunk.start];
	const struct replacement *last = &diff->replacements.at[hunk.end - 1];
	size_t floor = hunk.start ? first[-1].old.end : 0;
	size_t ceiling = hunk.end < diff->replacements.len ? last[1].old.start : diff->old.count;
	size_t before = MIN(context, first->old.start - floor);
	size_t after = MIN(context, ceiling - last->old.end);

	return (struct replacement){ { first->old.start - before, last->old.end + after },
				     { first->new.start - before, last->new.end + after } };
}

/* Writes the hunk's header, and returns its extent. */
static struct replacement begin_hunk(struct patch_writer *writer, const struct line_diff *diff,
				     struct range hunk, struct heading *heading)
{
	struct replacement extent = extent_of(diff, hunk, writer->style.context);

	find_heading(heading, &diff->old, extent.old.start);
	write_hunk_header(writer, extent, heading);
	return extent;
}

/* The context is the new side's, which may differ from the old side's in white space. */
static void write_hunk_lines(struct patch_writer *writer, const struct line_diff *diff,
			     struct range hunk, struct replacement extent)
{
	size_t next = extent.new.start;

	for (size_t i = hunk.start; i < hunk.end; i++) {
		const struct replacement *replacement = &diff->replacements.at[i];

		write_lines(writer, ' ', "", &diff->new,
			    (struct range){ next, replacement->new.start });
		write_lines(writer, '-', writer->style.removed, &diff->old, replacement->old);
		write_lines(writer, '+', writer->style.added, &diff->new, replacement->new);
		next = replacement->new.end;
	}
	write_lines(writer, ' ', "", &diff->new, (struct range){ next, extent.new.end });
}

void patch_write_hunk(struct patch_writer *writer, const struct patch *patch, struct range hunk)
{
	write_hunk_lines(writer, &patch->diff, hunk,
			 begin_hunk(writer, &patch->diff, hunk, &(struct heading){ 0 }));
}

static const char *label(const char *side, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", side, name);

	return quote(path);
}

void patch_write_header(struct patch_writer *writer, const struct patch *patch)
{
	mode_t old = git_mode(patch->old.mode), new = git_mode(patch->new.mode);
	const char *color = writer->style.header;

	patch_write_line(writer, color, "diff --git %s %s", label("a", patch->old_name),
			 label("b", patch->new_name));
	if (!old) {
		patch_write_line(writer, color, "new file mode %06o", new);
	} else if (!new) {
		patch_write_line(writer, color, "deleted file mode %06o", old);
	} else if (old != new) {
		patch_write_line(writer, color, "old mode %06o", old);
		patch_write_line(writer, color, "new mode %06o", new);
	}
	if (patch->similarity) {
		patch_write_line(writer, color, "similarity index %u%%", patch->similarity);
		patch_write_line(writer, color, "rename from %s", quote(patch->old_name));
		patch_write_line(writer, color, "rename to %s", quote(patch->new_name));
	}
}

void patch_write_index(struct patch_writer *writer, const struct patch *patch,
		       const struct oid *old, const struct oid *new)
{
	enum hash_kind hash = writer->style.hash;
	int digits = patch->kind == PATCH_TEXT ? SHORT_NAME : 2 * hash;

	begin_line(writer, writer->style.header);
	buffer_format(&writer->text, "index %.*s..%.*s", digits, oid_or_zeroes(old, hash), digits,
		      oid_or_zeroes(new, hash));
	if (git_mode(patch->old.mode) == git_mode(patch->new.mode))
		buffer_format(&writer->text, " %06o", git_mode(patch->new.mode));
	end_line(writer, writer->style.header);
}

static struct oid name_text(const struct patch_writer *writer, const struct version *version,
			    const struct buffer *text)
{
	if (!version->mode)
		return (struct oid){ 0 };
	return hash_blob_bytes(writer->style.hash, buffer_text(text), text->len);
}

static const char *file_label(const char *side, const char *name, const struct version *version)
{
	return version->mode ? label(side, name) : "/dev/null";
}

/* patch(1) takes a name with a space only if a tab ends it. */
static void write_file_line(struct patch_writer *writer, const char *mark, const char *name)
{
	patch_write_line(writer, writer->style.header, "%s %s%s", mark, name,
			 strchr(name, ' ') ? "\t" : "");
}

static int write_text(struct patch_writer *writer, const struct patch *patch, struct error *err)
{
	const struct oid old = name_text(writer, &patch->old, &patch->old_text);
	const struct oid new = name_text(writer, &patch->new, &patch->new_text);
	struct heading heading = { 0 };

	patch_write_index(writer, patch, &old, &new);
	if (!patch->diff.replacements.len)
		return 0;
	write_file_line(writer, "---", file_label("a", patch->old_name, &patch->old));
	write_file_line(writer, "+++", file_label("b", patch->new_name, &patch->new));
	for (struct range hunk = { 0 }; hunk.end < patch->diff.replacements.len;) {
		struct replacement extent;

		hunk = patch_hunk_from(patch, hunk.end, writer->style.context);
		extent = begin_hunk(writer, &patch->diff, hunk, &heading);
		if (!writer->style.by_word)
			write_hunk_lines(writer, &patch->diff, hunk, extent);
		else if (patch_write_words(writer, &patch->diff, hunk, extent, err) < 0)
			return error_result(err);
	}
	return 0;
}

static void write_omission(struct patch_writer *writer, const struct patch *patch)
{
	const char *old = file_label("a", patch->old_name, &patch->old);
	const char *new = file_label("b", patch->new_name, &patch->new);

	if (!writer->style.for_people)
		patch_write_line(writer, "", "Binary files %s and %s differ", old, new);
	else
		patch_write_line(writer, writer->style.escape, "%s, not shown: %s -> %s",
				 patch->kind == PATCH_LARGE ? "Too large" : "Binary",
				 show_size(patch->old.size).text, show_size(patch->new.size).text);
}

int patch_write(struct patch_writer *writer, const struct patch *patch, struct error *err)
{
	patch_write_header(writer, patch);
	if (patch->kind == PATCH_SAME)
		return 0;
	if (patch->kind == PATCH_TEXT)
		return write_text(writer, patch, err);
	if (!writer->style.for_people && !*writer->style.margin && !writer->style.by_word &&
	    MAX(patch->old.size, patch->new.size) <= PATCH_MAX_BINARY)
		return patch_write_binary(writer, patch, err);
	write_omission(writer, patch);
	return 0;
}
