/* diff --tool: one call of the user's viewer for each file, as `git difftool` makes. */
#include "cli/view/diff.h"

#include "cli/term/pager.h"
#include "cli/term/temp-copy.h"
#include "session/diff/patch.h"
#include "session/util/quote.h"

/* Viewers tell with 1 that files differ. From here on, the shell tells of a failure. */
#define FIRST_FATAL_STATUS 126

static int view_row(const char *tool, const struct row *row, struct error *err)
{
	const struct change *change = row->change, *source = change->renamed ?: change;
	AUTO(temp_copy) temp_copy = { 0 };
	AUTO(strings) files = { 0 };
	int r = temp_copy_add(&temp_copy, "old", source->path, &source->old, &files, err);

	if (r < 0)
		return r;
	r = temp_copy_add(&temp_copy, "new", change->path, &change->new, &files, err);
	if (r < 0)
		return r;
	r = run_users_command(tool, &files, err);
	if (r >= FIRST_FATAL_STATUS)
		return refuse(err, ECANCELED, "'%s' ended with status %d at '%s'", tool, r,
			      quote(row->path));
	return r;
}

static bool is_viewable(const struct row *row)
{
	const struct change *change = row->change;

	return !row->is_group && !change->same_content && change->similarity < 100 &&
	       (has_content(&change->old) || has_content(&change->new));
}

int diff_run_tool(const struct diff *diff, struct error *err)
{
	list_each (row, &diff->rows) {
		row_print(*row, stderr);
		if (is_viewable(*row) && view_row(diff->options->tool, *row, err) < 0)
			return error_result(err);
	}
	return 0;
}
