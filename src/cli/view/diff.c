#include "cli/view/diff.h"

#include "cli/term/output.h"
#include "cli/view/history.h"
#include "cli/view/pathspec.h"
#include "session/git/repository.h"
#include "session/ops/checkpoint.h"
#include "session/ops/compare.h"
#include "session/util/notice.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"

/* Patches are made in parallel, a batch at a time, and printed in order. These bound a batch. */
#define BATCH_ROWS 1024
#define BATCH_SIZE (4 << 20)

struct batch {
	const struct diff *diff;
	struct patch_style style;
	size_t first, count;
	struct buffer texts[BATCH_ROWS];
};

static void batch_release(struct batch *batch)
{
	for (size_t i = 0; i < BATCH_ROWS; i++)
		buffer_release(&batch->texts[i]);
}

static int make_patch(size_t index, void *context, struct error *err)
{
	struct batch *batch = context;
	/* A file that fills a batch by itself may be of any size. */
	struct patch_writer writer = { batch->style, batch->texts[index],
				       batch->count == 1 ? stdout : NULL };
	int r = write_row(&writer, batch->diff->rows.at[batch->first + index],
			  batch->diff->options->reading, err);

	batch->texts[index] = writer.text;
	return r;
}

static size_t batch_length(const struct diff *diff, size_t first)
{
	size_t count = 0;

	for (int64_t size = 0; count < BATCH_ROWS && first + count < diff->rows.len; count++) {
		const struct change *change = diff->rows.at[first + count]->change;

		size += (change->renamed ?: change)->old.size + change->new.size;
		if (size > BATCH_SIZE)
			return count ?: 1;
	}
	return count;
}

static int print_patches(const struct diff *diff, struct error *err)
{
	AUTO(batch) batch = { .diff = diff };

	batch.style =
		patch_style(diff->options->for_people || output_is_terminal(stdout), diff->hash);
	batch.style.context = diff->options->context;
	batch.style.by_word = diff->options->by_word;
	for (; batch.first < diff->rows.len && !output_is_closed(); batch.first += batch.count) {
		batch.count = batch_length(diff, batch.first);
		if (parallel_for(batch.count, make_patch, &batch, err) < 0)
			return error_result(err);
		for (size_t i = 0; i < batch.count; i++) {
			fwrite(buffer_text(&batch.texts[i]), 1, batch.texts[i].len, stdout);
			buffer_release(&batch.texts[i]);
		}
	}
	return 0;
}

static void diff_release(struct diff *diff)
{
	free(diff->rows.at);
	strings_release(&diff->paths);
	strings_release(&diff->remarks);
	worktree_files_release(&diff->in_worktrees);
}

void diff_options_release(struct diff_options *options)
{
	strings_release(&options->paths);
}

/* An ignored directory is one row, until the user asks for what it holds. */
static void open_ignored_directories(struct changeset *changeset)
{
	list_each (tree, &changeset->trees)
		list_each (change, &tree->changes)
			change->ignored_dir = 0;
}

static void choose_rows(struct diff *diff, const struct report *report)
{
	list_each (row, report)
		if (row->class == CHANGE_ORDINARY || row->class == CHANGE_HELD ||
		    (row->class == CHANGE_IGNORED && diff->options->ignored))
			*list_push(&diff->rows) = row;
}

static void print_conflicts(const struct report *report, FILE *out)
{
	bool first = true;

	list_each (row, report) {
		if (!row->conflict || row->class != CHANGE_ORDINARY)
			continue;
		if (take(&first))
			fputs("In conflict with the project:\n", out);
		row_print(row, out);
	}
}

static bool is_comparison(const struct diff_options *options)
{
	return options->other || options->since;
}

static bool shows_history(const struct diff_options *options)
{
	enum diff_form form = options->form;

	return !is_comparison(options) && !options->paths.len &&
	       (form == DIFF_PATCH || form == DIFF_STAT || form == DIFF_TOOL);
}

/* What a long patch would bury, or leaves out, goes before it. */
static void print_preface(const struct diff *diff, const struct changeset *changeset,
			  const struct history *history, const struct report *report)
{
	enum diff_form form = diff->options->form;
	const char *name = is_comparison(diff->options) ? NULL : changeset->session->name;
	AUTO(notes) notes = { 0 };
	FILE *out = notes_open(&notes);

	list_each (remark, &diff->remarks)
		fprintf(out, "%s\n", *remark);
	if ((form == DIFF_STAT || form == DIFF_NUMSTAT) && diff->options->reading.ignores_space)
		fputs("Changes of white space are not counted, except in held files.\n", out);
	if (shows_history(diff->options))
		show_history(history, out);
	print_conflicts(report, out);
	report_print(report, CHANGE_HELD, name, out);
	if (!diff->options->ignored)
		report_print(report, CHANGE_IGNORED, name, out);
	report_print(report, CHANGE_STATE, name, out);
	report_print(report, CHANGE_SKIPPED, name, out);
	notes_print(&notes, form == DIFF_PATCH || form == DIFF_STAT ? stdout : stderr);
}

static int add_named_worktree_patches(const struct diff *diff, struct buffer *patches,
				      struct error *err)
{
	const struct history_worktree *last = NULL;

	list_each (file, &diff->in_worktrees) {
		if (file->worktree != last)
			buffer_format(patches, "In the worktree %s:\n",
				      quote(file->worktree->path));
		last = file->worktree;
		if (history_worktree_patch(diff->history, last, file->delta->path, patches, err) <
		    0)
			return error_result(err);
	}
	return 0;
}

/* These are no changes to the project's files, so `git apply` must pass over them. */
static int print_history_patches(const struct diff *diff, struct error *err)
{
	AUTO(buffer) patches = { 0 }, visible = { 0 };
	AUTO(notes) notes = { 0 };
	int r = diff->options->paths.len ? add_named_worktree_patches(diff, &patches, err)
					 : history_patches(diff->history, &patches, err);

	if (r < 0 || !patches.len)
		return r;
	buffer_add_visible(&visible, patches.data, patches.len);
	fputs(visible.data, notes_open(&notes));
	notes_print(&notes, stdout);
	return 0;
}

static int print_diff(const struct diff *diff, struct error *err)
{
	switch (diff->options->form) {
	case DIFF_STAT:
	case DIFF_NUMSTAT:
		return diff_print_stat(diff, err);
	case DIFF_NAME_STATUS:
	case DIFF_NAME_ONLY:
		diff_print_names(diff);
		return 0;
	case DIFF_TOOL:
		return diff_run_tool(diff, err);
	default:
		if (print_patches(diff, err) < 0)
			return error_result(err);
		return print_history_patches(diff, err);
	}
}

static int load_comparison(struct diff *diff, struct changeset *changeset,
			   struct workspace *workspace, struct session *session, struct error *err)
{
	const struct diff_options *options = diff->options;
	AUTO(session) other = { 0 };
	const struct snapshot *old = &other.now;
	int r = options->other ? workspace_session(workspace, options->other, &other, err) : 0;

	if (r < 0)
		return r;
	if (options->other)
		r = compare_sessions(changeset, &other, session, workspace->settings, err);
	else
		r = compare_since(changeset, session, options->since, workspace->settings, err);
	if (r < 0)
		return r;
	if (options->since)
		old = &checkpoint_find(session, options->since)->snapshot;
	if (options->since ? old->synced != session->now.synced
			   : !have_same_base(old, &session->now))
		strings_add(
			&diff->remarks,
			"The two sides have different bases, so the project's own changes show too.");
	if (history_is_pending(session) || (options->other && history_is_pending(&other)))
		strings_add(&diff->remarks,
			    "Only files are compared, and not git commits or worktrees.");
	return 0;
}

static int load_changes(const struct diff_options *options, struct changeset *changeset,
			struct history *history, struct workspace *workspace,
			struct session *session, struct error *err)
{
	int r = changeset_load(changeset, session, workspace->settings, err);

	if (r < 0)
		return r;
	if (shows_history(options))
		return history_read(history, changeset, NULL, err);
	return history_read_worktrees(history, changeset, err);
}

int diff_show(struct workspace *workspace, const char *name, const struct diff_options *options,
	      struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(history) history = { 0 };
	AUTO(report) report = { 0 };
	AUTO(strings) unmatched = { 0 };
	AUTO(diff) diff = { .options = options, .history = &history };
	int r = workspace_session(workspace, name, &session, err);

	if (r < 0)
		return options->other ? blame_path(name, err) : r;
	if (is_comparison(options))
		r = load_comparison(&diff, &changeset, workspace, &session, err);
	else
		r = load_changes(options, &changeset, &history, workspace, &session, err);
	if (r < 0)
		return r;
	if (options->ignored)
		open_ignored_directories(&changeset);
	pathspec_expand(&options->paths, &changeset, &history, &diff.paths, &unmatched);
	report_build(&report, &changeset, &diff.paths, NULL, REPORT_ALL);
	r = is_comparison(options) ? 0 : report_check(&report, &changeset, err);
	if (r < 0)
		return r;
	diff.hash = repository_hash(workspace->repository);
	choose_rows(&diff, &report);
	worktree_files_list(&diff.in_worktrees, &history, workspace->root, &diff.paths);
	if (options->form != DIFF_TOOL)
		output_start_pager();
	list_each (sentence, &unmatched)
		say("%s", *sentence);
	print_preface(&diff, &changeset, &history, &report);
	r = print_diff(&diff, err);

	output_end_pager();
	if (r < 0)
		return r;
	return diff.rows.len || diff.in_worktrees.len ||
	       (!options->paths.len && history.worktrees.len);
}

int diff_session(struct workspace *workspace, const char *name, struct error *err)
{
	const struct diff_options options = { .form = DIFF_PATCH, .context = PATCH_CONTEXT };
	int r = diff_show(workspace, name, &options, err);

	return r < 0 ? r : 0;
}
