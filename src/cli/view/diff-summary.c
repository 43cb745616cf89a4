/* diff --stat, --numstat, --name-status and --name-only. */
#include "cli/view/diff.h"

#include "cli/term/output.h"
#include "session/diff/line-count.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

#define MIN_BAR 6

struct count {
	const struct row *row; /* NULL for a file in a worktree */
	size_t added, removed;
	bool is_binary, is_deleted;
};

struct counts {
	LIST_OF(struct count);
};

static void counts_release(struct counts *counts)
{
	free(counts->at);
}

static int64_t old_size(const struct row *row)
{
	return (row->change->renamed ?: row->change)->old.size;
}

static int count_rows(struct counts *counts, const struct diff *diff, struct error *err)
{
	AUTO_FREE struct line_count *lines = xcalloc(diff->rows.len, sizeof(*lines));
	struct reading reading = diff->options->reading;
	int r;

	for (size_t i = 0; i < diff->rows.len; i++) {
		const struct row *row = diff->rows.at[i];

		lines[i].change = row->is_group ? NULL : row->change;
		lines[i].ignores_space = row_ignores_space(row, reading);
	}
	r = changes_count_lines(lines, diff->rows.len, reading.as_text, err);
	if (r < 0)
		return r;
	for (size_t i = 0; i < diff->rows.len; i++)
		*list_push(counts) = (struct count){ diff->rows.at[i], lines[i].added,
						     lines[i].removed, lines[i].is_binary };
	return 0;
}

/* A worktree's file is in git, and is counted from git's patch. */
static int count_worktree_file(struct count *count, const struct history *history,
			       const struct worktree_file *file, struct error *err)
{
	AUTO(buffer) patch = { 0 };
	struct line_count lines = { 0 };
	int r = history_worktree_patch(history, file->worktree, file->delta->path, &patch, err);

	if (r < 0)
		return r;
	patch_count_lines(&patch, &lines);
	*count = (struct count){ NULL, lines.added, lines.removed, lines.is_binary,
				 file->letter == 'D' };
	return 0;
}

static void add_source(struct buffer *out, const struct row *row, const char *separator)
{
	AUTO_FREE char *path = format("%s%s", row->tree->prefix, row->change->renamed->path);

	buffer_add_quoted(out, path);
	buffer_add_text(out, separator);
}

static bool is_rename(const struct row *row)
{
	return row->change->renamed && !row->is_group;
}

/* Never shortened: a name is what a summary is read for. */
static char *stat_label(const struct row *row, bool with_remark)
{
	struct buffer label = { 0 };

	if (is_rename(row))
		add_source(&label, row, " => ");
	buffer_add_quoted(&label, row->path);
	if (!with_remark)
		return label.data;
	if (row->letter == 'A')
		buffer_add_text(&label, " (new)");
	else if (row->letter == 'D')
		buffer_add_text(&label, " (deleted)");
	else if (row->letter == 'T')
		buffer_add_text(&label, " (type)");
	else if ((row->change->renamed ?: row->change)->old.mode != row->change->new.mode)
		buffer_format(&label, " (mode %03o)", ALLPERMS & row->change->new.mode);
	return label.data;
}

static int count_characters(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

struct layout {
	int label, number, bar;
	size_t most; /* lines changed in one file */
};

static struct layout lay_out(const struct counts *counts, const struct strings *labels)
{
	int columns = output_columns();
	struct layout layout = { 0 };

	list_each (label, labels)
		if (count_characters(*label) <= columns * 2 / 3)
			layout.label = MAX(layout.label, count_characters(*label));
	list_each (count, counts)
		layout.most = MAX(layout.most, count->added + count->removed);
	layout.number = snprintf(NULL, 0, "%zu", layout.most);
	layout.bar = MAX(columns - layout.label - layout.number - (int)strlen("  |   "), MIN_BAR);
	return layout;
}

static void print_bar(const struct layout *layout, size_t lines, char sign, enum color tint)
{
	if (!lines)
		return;
	if (layout->most > (size_t)layout->bar)
		lines = MAX(lines * (layout->bar - 1) / layout->most, 1);
	fputs(color(stdout, tint), stdout);
	while (lines--)
		putchar(sign);
	fputs(color(stdout, COLOR_RESET), stdout);
}

static void print_count(const struct layout *layout, const struct count *count, const char *label)
{
	size_t lines = count->added + count->removed;

	printf(" %s%*s | ", label, MAX(layout->label - count_characters(label), 0), "");
	if (count->is_binary && !count->row) {
		puts("Bin");
		return;
	}
	if (count->is_binary) {
		printf("Bin %s -> %s\n", show_size(old_size(count->row)).text,
		       show_size(count->row->change->new.size).text);
		return;
	}
	printf("%*zu%s", layout->number, lines, lines ? " " : "");
	print_bar(layout, count->added, '+', COLOR_GREEN);
	print_bar(layout, count->removed, '-', COLOR_RED);
	putchar('\n');
}

static void print_totals(const struct counts *counts)
{
	size_t added = 0, removed = 0, deleted = 0;

	list_each (count, counts) {
		added += count->added;
		removed += count->removed;
		deleted += count->row ? count->row->tally.deleted : count->is_deleted;
	}
	printf(" %zu file%s changed, %zu insertion%s(+), %zu deletion%s(-)", counts->len,
	       plural(counts->len), added, plural(added), removed, plural(removed));
	if (deleted)
		printf("; %zu file%s deleted", deleted, plural(deleted));
	putchar('\n');
}

static void print_numbers(const struct count *count, const char *label)
{
	if (count->is_binary)
		printf("-\t-\t%s\n", label);
	else
		printf("%zu\t%zu\t%s\n", count->added, count->removed, label);
}

int diff_print_stat(const struct diff *diff, struct error *err)
{
	bool for_people = diff->options->form == DIFF_STAT;
	AUTO(counts) counts = { 0 };
	AUTO(strings) labels = { 0 };
	struct layout layout;
	int r = count_rows(&counts, diff, err);

	if (r < 0)
		return r;
	list_each (row, &diff->rows)
		strings_adopt(&labels, stat_label(*row, for_people));
	list_each (file, &diff->in_worktrees) {
		strings_adopt(&labels,
			      format("%s%s", quote(file->path), for_people ? " (worktree)" : ""));
		r = count_worktree_file(list_push(&counts), diff->history, file, err);
		if (r < 0)
			return r;
	}
	layout = lay_out(&counts, &labels);
	for (size_t i = 0; i < labels.len; i++) {
		if (for_people)
			print_count(&layout, &counts.at[i], labels.at[i]);
		else
			print_numbers(&counts.at[i], labels.at[i]);
	}
	if (for_people && counts.len)
		print_totals(&counts);
	return 0;
}

void diff_print_names(const struct diff *diff)
{
	bool with_status = diff->options->form == DIFF_NAME_STATUS;

	list_each (item, &diff->rows) {
		const struct row *row = *item;
		AUTO(buffer) line = { 0 };

		if (with_status && is_rename(row)) {
			buffer_format(&line, "R%03u\t", row->change->similarity);
			add_source(&line, row, "\t");
		} else if (with_status) {
			buffer_format(&line, "%c\t", row->letter);
		}
		buffer_add_quoted(&line, row->path);
		puts(line.data);
	}
	list_each (file, &diff->in_worktrees) {
		if (with_status)
			printf("%c\t", file->letter);
		puts(quote(file->path));
	}
}
