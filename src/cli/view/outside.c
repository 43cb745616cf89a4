#include "cli/view/outside.h"

#include "cli/term/output.h"
#include "cli/view/hint.h"
#include "cli/view/worktree.h"
#include "session/ops/copy.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* What people are shown. Scripts get every row. */
#define PRINTED_ROWS 20

void outside_list_or_warn(struct outside *outside, const struct changeset *changeset)
{
	AUTO(error) err = { 0 };

	if (outside_list(outside, changeset->session, changeset->settings, &err) < 0)
		say_error(&err);
}

static void print_rows(const struct outside *outside, const char *name, FILE *out)
{
	const char *reset = color(out, COLOR_RESET);

	for (size_t i = 0; i < outside->len && i < PRINTED_ROWS; i++) {
		const struct outside_row *row = &outside->at[i];

		fprintf(out, "  %sA%s %s", color(out, COLOR_GREEN), reset, quote(row->path));
		if (!row->mode)
			fprintf(out, "  %s(%zu files)%s", color(out, COLOR_DIM), row->files, reset);
		fputc('\n', out);
	}
	if (outside->len <= PRINTED_ROWS)
		return;
	fprintf(out, "  and %zu more", outside->len - PRINTED_ROWS);
	if (name)
		print_hint(out, ", which 'session status %s --porcelain' lists", name);
	fputc('\n', out);
}

void buffer_add_session_path(struct buffer *out, const char *name, const char *path)
{
	const char *in_home = skip_prefix(path, "~/");

	buffer_format(out, "%s:%s", name, in_home ? "~/" : "");
	if (*(in_home ?: path))
		buffer_add_shell_word(out, in_home ?: path);
}

/* The current directory, if the file neither replaces one there nor makes the host run code. */
static char *safe_target(const struct changeset *changeset, const struct outside_row *row)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0), *whole = path_normalize("/", row->path);
	AUTO_FREE char *here = path_join(cwd ?: "/", path_name(whole));
	const char *name = changeset->session->name;
	AUTO(copy_guard) guard = { 0 };
	AUTO(error) unknown = { 0 };
	struct stat st;

	if (lstat(here, &st) < 0 &&
	    copy_guard_open(&guard, changeset->session, changeset->settings, &unknown) == 0 &&
	    !copy_guard_holds_name(&guard, here, row->mode ?: S_IFDIR))
		return xstrdup(".");
	for (size_t number = 1;; number++) {
		AUTO_FREE char *target = format("from-%s-%zu", name, number);

		if (lstat(target, &st) < 0)
			return take(&target);
	}
}

void outside_print(const struct outside *outside, const struct changeset *changeset, FILE *out)
{
	const char *name = changeset->session->name;
	AUTO_FREE char *target = NULL;
	AUTO(buffer) source = { 0 };

	if (!outside->len)
		return;
	buffer_add_session_path(&source, name, outside->at->path);
	target = safe_target(changeset, outside->at);
	print_hint(out, "%sOutside the project%s (fetch with 'session cp %s %s'):\n",
		   color(out, COLOR_BOLD), color(out, COLOR_RESET), source.data, target);
	print_rows(outside, name, out);
}

void show_outside(const struct changeset *changeset, FILE *out)
{
	AUTO(outside) outside = { 0 };

	outside_list_or_warn(&outside, changeset);
	outside_print(&outside, changeset, out);
}

void say_what_goes(struct workspace *workspace, const char *name)
{
	AUTO(session) session = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO(error) unreadable = { 0 };
	size_t files;

	if (session_open(&session, &workspace->project, name, &unreadable) < 0)
		return;
	say_worktrees_go(&session, workspace->settings);
	if (outside_list(&outside, &session, workspace->settings, &unreadable) < 0 || !outside.len)
		return;
	files = outside_count(&outside);
	say("%zu file%s outside the project %s with '%s'", files, plural(files),
	    files == 1 ? "goes" : "go", name);
	print_rows(&outside, NULL, stderr);
}
