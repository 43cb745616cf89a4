#include "cli/view/patch.h"

#include "cli/term/output.h"
#include "session/util/quote.h"
#include "session/util/text.h"

struct patch_style patch_style(bool for_people, enum hash_kind hash)
{
	return (struct patch_style){
		.for_people = for_people,
		.hash = hash,
		.margin = "",
		.context = PATCH_CONTEXT,
		.header = color(stdout, COLOR_BOLD),
		.range = color(stdout, COLOR_CYAN),
		.removed = color(stdout, COLOR_RED),
		.added = color(stdout, COLOR_GREEN),
		.escape = color(stdout, COLOR_REVERSE),
		.reset = color(stdout, COLOR_RESET),
	};
}

FILE *notes_open(struct notes *notes)
{
	notes->stream = open_memstream(&notes->text, &notes->len);
	if (!notes->stream)
		out_of_memory();
	return notes->stream;
}

void notes_print(struct notes *notes, FILE *out)
{
	fflush(notes->stream);
	for (const char *line = notes->text, *end; *line; line = end + !!*end) {
		end = strchrnul(line, '\n');
		fprintf(out, "%s%s%.*s%s\n", color(out, COLOR_YELLOW),
			end > line ? NOTE_MARGIN : "#", (int)(end - line), line,
			color(out, COLOR_RESET));
	}
}

void notes_release(struct notes *notes)
{
	if (notes->stream)
		fclose(notes->stream);
	free(notes->text);
}

/* Of permissions, git knows only whether the owner may execute a file. */
static bool hides_permissions(const struct change *change)
{
	mode_t old = (change->renamed ?: change)->old.mode, new = change->new.mode;
	/* Whether the group may write is up to the umask. */
	bool is_usual = (new & ~S_IWGRP) == git_mode(new);

	if (!S_ISREG(new) || old == new)
		return false;
	return !is_usual || (S_ISREG(old) && (old ^ new) != (git_mode(old) ^ git_mode(new)));
}

static bool needs_note(const struct row *row)
{
	const struct change *change = row->change;

	return row->class != CHANGE_ORDINARY || row->conflict || row->merges || change->stripped ||
	       S_ISDIR(change->old.mode) || S_ISDIR(change->new.mode) || hides_permissions(change);
}

const char *class_label(enum change_class class)
{
	if (class == CHANGE_HELD)
		return "held";
	return class == CHANGE_IGNORED ? "ignored" : "";
}

void write_row_note(struct patch_writer *writer, const struct row *row)
{
	const char *label = class_label(row->class);
	AUTO(notes) notes = { 0 };
	AUTO_FREE char *mode = NULL;

	if (!needs_note(row))
		return;
	row_print(row, notes_open(&notes));
	fflush(notes.stream);
	notes.text[notes.len - 1] = '\0';
	/* The row tells the permissions only of a file that was there before. */
	if (row->letter != 'M' && !row->is_group && hides_permissions(row->change))
		mode = format("  (mode %03o)", ALLPERMS & row->change->new.mode);
	patch_write_line(writer, color(stdout, row->conflict ? COLOR_RED : COLOR_YELLOW),
			 NOTE_MARGIN "%s%s%s%s", label, *label ? ": " : "",
			 notes.text + strspn(notes.text, " "), mode ?: "");
}

static bool git_can_apply(const struct row *row)
{
	const struct change *change = row->change, *source = change->renamed ?: change;

	return !*row->tree->prefix && !git_refuses_path(change->path, change->new.mode) &&
	       !git_refuses_path(source->path, source->old.mode);
}

/* White space is often what makes a held file run code. */
bool row_ignores_space(const struct row *row, struct reading reading)
{
	return reading.ignores_space && row->class != CHANGE_HELD;
}

int write_row(struct patch_writer *writer, const struct row *row, struct reading reading,
	      struct error *err)
{
	AUTO(patches) patches = { 0 };
	int r;

	write_row_note(writer, row);
	if (row->is_group)
		return 0;
	r = patches_load(&patches, row->change, row->tree->prefix, reading.as_text, err);
	if (tree_absent(r)) {
		error_release(err);
		patch_write_line(writer, color(stdout, COLOR_YELLOW),
				 NOTE_MARGIN "%s has just been removed", quote(row->path));
		return 0;
	}
	if (r < 0)
		return r;
	r = row_ignores_space(row, reading) ? patches_ignore_space(&patches, err) : 0;
	if (r < 0)
		return r;
	if (patches.at[0].hides_space)
		patch_write_line(writer, color(stdout, COLOR_YELLOW),
				 NOTE_MARGIN "%s has changes of white space, which -w hides",
				 quote(row->path));
	if (!writer->style.for_people && !git_can_apply(row))
		writer->style.margin = NOTE_MARGIN;
	for (size_t i = 0; i < patches.len; i++)
		if (!patch_is_empty(&patches.at[i]) && patch_write(writer, &patches.at[i], err) < 0)
			return error_result(err);
	writer->style.margin = "";
	return 0;
}
