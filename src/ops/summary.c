/* A summary is made as the rows of a record, and then read from those as a stored one is. */
#include "session/ops/summary.h"

#include "ops/summary-key.h"
#include "ops/task.h"
#include "session/diff/line-count.h"
#include "session/git/branch.h"
#include "session/git/layout.h"
#include "session/history/history.h"
#include "session/ops/outside.h"
#include "session/sandbox/usage.h"
#include "session/util/text.h"

#include <sys/file.h>

struct line_counts {
	LIST_OF(struct line_count);
};

static void line_counts_release(struct line_counts *counts)
{
	free(counts->at);
}

static void write_text(struct buffer *out, const char *key, const char *text)
{
	if (!text)
		return;
	record_row(out, key);
	record_text(out, text);
}

/* Lists the files, and gives `counts` an item for each change that people are shown. */
static void write_files(struct buffer *out, const struct tree_changes *tree,
			struct line_counts *counts)
{
	write_text(out, "tree", tree->tree->name);
	list_each (change, &tree->changes) {
		if (change->class != CHANGE_ORDINARY && change->class != CHANGE_HELD)
			continue;
		if (!change_is_implied(&tree->changes, change))
			list_push(counts)->change = change;
		if (S_ISDIR(change->old.mode | change->new.mode))
			continue;
		write_text(out, "file", change->path);
		record_number(out, change->old.mode);
		record_number(out, change->old.size);
		record_number(out, change->old.mtime);
	}
}

static int write_changes(struct buffer *out, struct changeset *changeset, struct error *err)
{
	AUTO(line_counts) counts = { 0 };
	AUTO(history) history = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO(error) unlisted = { 0 };
	struct line_count total = { 0 };
	size_t in_worktrees;
	int r = history_read_worktrees(&history, changeset, err);

	if (r < 0)
		return r;
	in_worktrees = history_count_worktree_files(&history);
	list_each (tree, &changeset->trees)
		write_files(out, tree, &counts);
	r = changes_count_lines(counts.at, counts.len, false, err);
	if (r < 0)
		return r;
	list_each (count, &counts) {
		total.added += count->added;
		total.removed += count->removed;
	}
	list_each (worktree, &history.worktrees) {
		AUTO(buffer) patch = { 0 };

		r = history_worktree_patch(&history, worktree, NULL, &patch, err);
		if (r < 0)
			return r;
		patch_count_lines(&patch, &total);
	}
	outside_list(&outside, changeset->session, changeset->settings, &unlisted);
	record_row(out, "counts");
	record_number(out, counts.len + in_worktrees);
	record_number(out, in_worktrees);
	record_number(out, outside_count(&outside));
	record_number(out, total.added);
	record_number(out, total.removed);
	return 0;
}

/* It comes first, so that a rule which changes while the changes are read outdates the summary. */
static int write_key(struct buffer *out, struct session *session, struct summary_rules *rules,
		     struct error *err)
{
	AUTO(summary) draft = { 0 };
	AUTO(layout) layout = { 0 };
	int r = layout_read(&layout, session, err);

	if (r < 0)
		return r;
	list_each (repo, &layout.repos) {
		write_text(out, "repository", repo->work_tree);
		*list_push(&draft.repositories) = repo->work_tree;
	}
	write_text(out, "key", summary_key(&draft, session, rules).hex);
	return 0;
}

/* NULL if they cannot be read, which is reported where they are needed. */
static const struct profiles *shared_profiles(struct summary_rules *rules)
{
	AUTO(error) unreadable = { 0 };

	if (!rules->profiles.len && profiles_load(&rules->profiles, &unreadable) < 0)
		profiles_release(&rules->profiles);
	return rules->profiles.len ? &rules->profiles : NULL;
}

static int write_summary(struct buffer *out, struct session *session, bool running,
			 struct summary_rules *rules, struct error *err)
{
	AUTO_FREE char *branch = NULL, *task = NULL;
	struct settings settings = *rules->settings;
	AUTO(changeset) changeset = { 0 };
	int r = running ? 0 : write_key(out, session, rules, err);

	if (r < 0)
		return r;
	settings.profiles = shared_profiles(rules);
	r = changeset_load(&changeset, session, &settings, err);
	if (r < 0)
		return r;
	branch = session_branch(session);
	task = session_task(&changeset);
	write_text(out, "branch", branch);
	write_text(out, "task", task);
	record_row(out, "size");
	record_number(out, (int64_t)usage_of_layers(session));
	return write_changes(out, &changeset, err);
}

static void read_file_row(struct summary *summary, const char *tree)
{
	struct summary_file *file = list_push(&summary->files);
	struct record *record = &summary->record;

	file->tree = tree;
	file->path = record_get_text(record);
	file->old.mode = record_get_number(record);
	file->old.size = record_get_number(record);
	file->old.mtime = record_get_number(record);
}

static bool read_rows(struct summary *summary)
{
	struct record *record = &summary->record;
	const char *tree = "";

	summary->key = "";
	for (const char *row; (row = record_next(record));) {
		if (streq(row, "file")) {
			read_file_row(summary, tree);
		} else if (streq(row, "tree")) {
			tree = record_get_text(record);
		} else if (streq(row, "key")) {
			summary->key = record_get_text(record);
		} else if (streq(row, "repository")) {
			*list_push(&summary->repositories) = record_get_text(record);
		} else if (streq(row, "problem")) {
			summary->problem = record_get_text(record);
		} else if (streq(row, "branch")) {
			summary->branch = record_get_text(record);
		} else if (streq(row, "task")) {
			summary->task = record_get_text(record);
		} else if (streq(row, "size")) {
			summary->size = record_get_number(record);
		} else {
			summary->changes = record_get_number(record);
			summary->in_worktrees = record_get_number(record);
			summary->outside = record_get_number(record);
			summary->added = record_get_number(record);
			summary->removed = record_get_number(record);
		}
	}
	return !record->damaged;
}

bool summary_recall(struct summary *summary, const struct session *session)
{
	if (record_load(&summary->record, session->dir, SESSION_SUMMARY) == 0 && read_rows(summary))
		return true;
	summary_release(summary);
	return false;
}

/* Writes only what is news, since `top` watches the file. A failure costs only time. */
static void store(const struct buffer *bytes, const struct session *session)
{
	AUTO(buffer) stored = { 0 };

	if (read_file(session->dir, SESSION_SUMMARY, bytes->len, &stored) == 0 &&
	    streq(buffer_text(&stored), bytes->data))
		return;
	if (lock_fd(session->dir, LOCK_EX | LOCK_NB) < 0)
		return;
	replace_file(session->dir, SESSION_SUMMARY, bytes->data, bytes->len, VOLATILE);
	lock_fd(session->dir, LOCK_UN);
}

void summary_load(struct summary *summary, struct session *session, struct summary_rules *rules)
{
	bool running = session_is_running(session);
	AUTO(buffer) bytes = { 0 };
	AUTO(error) err = { 0 };

	if (!running && summary_recall(summary, session) && *summary->key &&
	    streq(summary->key, summary_key(summary, session, rules).hex))
		return;
	summary_release(summary);
	if (write_summary(&bytes, session, running, rules, &err) < 0) {
		buffer_resize(&bytes, 0);
		write_text(&bytes, "problem", err.message);
	}
	record_end(&bytes);
	store(&bytes, session);
	record_parse(&summary->record, &bytes);
	read_rows(summary);
}

void summary_release(struct summary *summary)
{
	record_release(&summary->record);
	free(summary->files.at);
	free(summary->repositories.at);
	*summary = (struct summary){ 0 };
}
