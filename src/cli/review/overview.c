/* The list of a review's changes, with their sizes and their answers. */
#include "cli/review/parts.h"

#include "cli/term/output.h"
#include "cli/term/prompt.h"
#include "cli/view/history.h"
#include "cli/view/patch.h"
#include "session/util/text.h"

static char *describe_lines(const struct line_count *lines)
{
	return lines->is_binary ? xstrdup("binary")
				: format("+%zu -%zu", lines->added, lines->removed);
}

static void print_choice(const struct review *review, size_t index, int width, FILE *out)
{
	const struct choice *choice = &review->choices.at[index];
	AUTO_FREE char *lines = describe_lines(&review->lines[index]);
	size_t accepted = choice_count(choice, ACCEPTED), count = choice->pieces.len;
	AUTO_FREE char *part = format("%zu of %zu", accepted, count);
	const char *state = accepted ? part : choice_count(choice, REJECTED) ? "rejected" : "";

	if (accepted == count)
		state = choice->edited ? "edited" : "accepted";
	fprintf(out, "%*zu  %-11s %s%-8s%s %s%-7s%s", width, index + 1, lines,
		color(out, accepted ? COLOR_GREEN : COLOR_RED), state, color(out, COLOR_RESET),
		color(out, COLOR_YELLOW), class_label(choice->row->class), color(out, COLOR_RESET));
	row_print(choice->row, out);
}

bool accepts_all_ordinary(const struct review *review)
{
	list_each (choice, &review->choices)
		if (choice->row->class == CHANGE_ORDINARY && !choice_is_whole(choice))
			return false;
	return true;
}

static void print_overview(const struct review *review, FILE *out)
{
	AUTO_FREE char *summary = summarize_changes(&review->changeset, &review->history, 0, 0);
	int width = snprintf(NULL, 0, "%zu", review->choices.len) + 2;

	fprintf(out, "%sSession %s%s: %s\n", color(out, COLOR_BOLD),
		review->changeset.session->name, color(out, COLOR_RESET), summary);
	if (review->paths.len)
		fputs("Only the paths that you named are reviewed. All else stays in the session.\n",
		      out);
	show_history(&review->history, out);
	for (size_t i = 0; i < review->choices.len; i++)
		print_choice(review, i, width, out);
	list_each (row, &review->report) {
		if (is_offered(row->change))
			continue;
		fprintf(out, "%*s  %-11s %-8s %-7s", width, "", "",
			comes_along(row->change) ? "accepted" : "left out",
			class_label(row->class));
		row_print(row, out);
	}
	if (review->worktrees != UNDECIDED)
		fprintf(out, "The work in worktrees is %s.\n",
			review->worktrees == ACCEPTED ? "accepted"
						      : "rejected, so only files are committed");
	if ((review->history.commits.len || review->history.worktrees.len) &&
	    !accepts_all_ordinary(review))
		fputs("Unless all ordinary changes are accepted unedited, only files are committed.\n",
		      out);
}

void show_overview(const struct review *review)
{
	AUTO(notes) overview = { 0 };

	output_color_as_stdout(notes_open(&overview));
	print_overview(review, overview.stream);
	output_color_as_stdout(NULL);
	fflush(overview.stream);
	putchar('\n');
	show_for_prompt(overview.text, overview.len);
}
