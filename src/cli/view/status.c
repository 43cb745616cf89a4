#include "cli/view/status.h"

#include "cli/term/json.h"
#include "cli/term/output.h"
#include "cli/view/history.h"
#include "cli/view/outside.h"
#include "cli/view/packages.h"
#include "cli/view/worktree.h"
#include "session/git/branch.h"
#include "session/ops/packages.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

static const struct {
	const char *name;
	char flag;
} classes[] = {
	[CHANGE_ORDINARY] = { "ordinary", ' ' }, [CHANGE_HELD] = { "held", 'h' },
	[CHANGE_IGNORED] = { "ignored", 'i' },	 [CHANGE_STATE] = { "state", 's' },
	[CHANGE_SKIPPED] = { "skipped", 'x' },
};

char *describe_state(const struct session *session)
{
	if (session_is_running(session))
		return xstrdup("running");
	if (session->torn)
		return xstrdup("torn");
	return session->status > 0 ? format("exited %d", session->status) : xstrdup("stopped");
}

static void show_checkpoints(const struct session *session, FILE *out)
{
	if (session->checkpoints.len)
		fprintf(out, "%sCheckpoints%s:\n", color(out, COLOR_BOLD), color(out, COLOR_RESET));
	list_each (checkpoint, &session->checkpoints)
		fprintf(out, "  %s  %s(%s ago)%s\n", quote(checkpoint->label),
			color(out, COLOR_DIM), show_age(time(NULL) - checkpoint->created).text,
			color(out, COLOR_RESET));
}

char *summarize_with_outside(struct changeset *changeset, const struct outside *outside)
{
	size_t system = session_system_changes(changeset->session);
	AUTO(history) history = { 0 };
	AUTO(error) err = { 0 };

	if (history_read_worktrees(&history, changeset, &err) < 0)
		say_error(&err);
	if (changeset_is_empty(changeset) && !outside->len && !history.worktrees.len && !system)
		return xstrdup(history_is_pending(changeset->session) ? "work in git only"
								      : "no changed files");
	return summarize_changes(changeset, &history, outside_count(outside), system);
}

int show_status(struct changeset *changeset, FILE *out, struct error *err)
{
	const struct session *session = changeset->session;
	AUTO_FREE char *state = describe_state(session);
	AUTO_FREE char *branch = session_branch(session), *summary = NULL;
	AUTO(outside) outside = { 0 };
	AUTO(history) history = { 0 };
	AUTO(report) report = { 0 };
	int r;

	report_build(&report, changeset, NULL, NULL, REPORT_ALL);
	r = report_check(&report, changeset, err);
	if (r < 0)
		return r;
	r = history_read(&history, changeset, NULL, err);
	if (r < 0)
		return r;
	outside_list_or_warn(&outside, changeset);
	summary = summarize_changes(changeset, &history, outside_count(&outside),
				    session_system_changes(session));
	fprintf(out, "Session %s (%s)%s%s: %s\n", session->name, state, branch ? " on " : "",
		branch ? quote(branch) : "", summary);
	show_history(&history, out);
	for (enum change_class class = CHANGE_ORDINARY; class <= CHANGE_SKIPPED; class ++)
		report_print(&report, class, session->name, out);
	outside_print(&outside, changeset, out);
	packages_print(session, out);
	show_checkpoints(session, out);
	return 0;
}

static char *renamed_from(const struct row *row)
{
	if (row->letter != 'R' || row->is_group)
		return NULL;
	return format("%s%s", row->tree->prefix, row->change->renamed->path);
}

static void print_record(char letter, char class, const char *path, bool nul_terminated)
{
	printf("%c%c  %s%c", letter, class, nul_terminated ? path : quote(path),
	       nul_terminated ? '\0' : '\n');
}

int show_status_porcelain(const struct report *report, const struct outside *outside,
			  struct changeset *changeset, bool nul_terminated, struct error *err)
{
	AUTO(history) history = { 0 };
	AUTO(worktree_files) files = { 0 };
	int r = history_read_worktrees(&history, changeset, err);

	if (r < 0)
		return r;
	worktree_files_list(&files, &history, NULL, NULL);
	list_each (row, report) {
		AUTO_FREE char *from = renamed_from(row);

		printf("%c%c%c ", row->letter, classes[row->class].flag,
		       row->conflict ? 'C'
		       : row->merges ? 'm'
				     : ' ');
		if (!nul_terminated)
			printf("%s%s%s\n", from ? quote(from) : "", from ? " -> " : "",
			       quote(row->path));
		else if (from)
			printf("%s%c%s%c", row->path, '\0', from, '\0');
		else
			printf("%s%c", row->path, '\0');
	}
	list_each (file, &files)
		print_record(file->letter, 'w', file->path, nul_terminated);
	list_each (row, outside)
		print_record('A', 'o', row->path, nul_terminated);
	return 0;
}

static json_t *mode_json(mode_t mode)
{
	return mode ? json_sprintf("%06o", mode) : json_null();
}

static json_t *row_json(const struct row *row)
{
	const struct change *change = row->change;
	const struct tally *tally = &row->tally;
	AUTO_FREE char *from = renamed_from(row);
	bool has_reason = row->class == CHANGE_HELD || row->class == CHANGE_SKIPPED;

	return json_pack("{s:o, s:o, s:s#, s:s, s:s?, s:o, s:o, s:o, s:b, s:I, s:I, s:I}", "path",
			 json_from_text(row->path), "from", json_from_text(from), "change",
			 &row->letter, 1, "class", classes[row->class].name, "reason",
			 has_reason ? change->reason : NULL, "old_mode",
			 mode_json(row->is_group ? 0 : (from ? change->renamed : change)->old.mode),
			 "new_mode", mode_json(row->is_group ? 0 : change->new.mode), "conflict",
			 json_from_text(row->conflict), "merges", row->merges, "added",
			 (json_int_t)tally->added, "changed", (json_int_t)tally->changed, "deleted",
			 (json_int_t)tally->deleted);
}

/* The same members, for files that a commit does not apply to the project's own. */
static json_t *files_json(const char *path, char letter, const char *class, mode_t old, mode_t new,
			  json_int_t count)
{
	return json_pack("{s:o, s:n, s:s#, s:s, s:n, s:o, s:o, s:n, s:b, s:I, s:I, s:I}", "path",
			 json_from_text(path), "from", "change", &letter, 1, "class", class,
			 "reason", "old_mode", mode_json(old), "new_mode", mode_json(new),
			 "conflict", "merges", false, "added", letter == 'A' ? count : 0, "changed",
			 letter != 'A' && letter != 'D' ? count : 0, "deleted",
			 letter == 'D' ? count : 0);
}

json_t *json_from_session(const struct session *session, const char *branch)
{
	json_t *checkpoints = json_array();

	list_each (checkpoint, &session->checkpoints)
		json_array_append_new(checkpoints,
				      json_pack("{s:o, s:I}", "label",
						json_from_text(checkpoint->label), "created",
						(json_int_t)checkpoint->created));
	return json_pack(
		"{s:s, s:s, s:o, s:I, s:o, s:b, s:o, s:b, s:b, s:o, s:o}", "name", session->name,
		"id", session->id.text, "project", json_from_text(session->project->path),
		"created", (json_int_t)session->created, "command",
		json_from_strings(&session->command), "running", session_is_running(session),
		"exit_status", session->status < 0 ? json_null() : json_integer(session->status),
		"direct", session->direct, "torn", session->torn, "checkpoints", checkpoints,
		"branch", json_from_text(branch));
}

static json_t *commits_json(const struct history *history)
{
	json_t *commits = json_array();

	list_each (commit, &history->commits)
		json_array_append_new(commits,
				      json_pack("{s:s, s:o, s:o, s:o}", "id", commit->id.hex,
						"author", json_from_text(commit->author), "subject",
						json_from_text(commit->subject), "repository",
						json_from_text(commit->repository)));
	return commits;
}

static json_t *worktrees_json(const struct history *history)
{
	json_t *worktrees = json_array();

	list_each (worktree, &history->worktrees) {
		json_t *files = json_array();

		list_each (delta, &worktree->changes)
			json_array_append_new(files, json_from_text(delta->path));
		json_array_append_new(worktrees,
				      json_pack("{s:o, s:o, s:o}", "path",
						json_from_text(worktree->path), "branch",
						json_from_text(worktree->branch), "files", files));
	}
	return worktrees;
}

int show_status_json(const struct report *report, const struct outside *outside,
		     struct changeset *changeset, struct error *err)
{
	AUTO_FREE char *branch = session_branch(changeset->session);
	AUTO(history) history = { 0 };
	AUTO(worktree_files) files = { 0 };
	json_t *changes;
	int r = history_read(&history, changeset, NULL, err);

	if (r < 0)
		return r;
	changes = json_array();
	list_each (row, report)
		json_array_append_new(changes, row_json(row));
	worktree_files_list(&files, &history, NULL, NULL);
	list_each (file, &files)
		json_array_append_new(changes,
				      files_json(file->path, file->letter, "worktree",
						 file->delta->old.mode, file->delta->new.mode, 1));
	list_each (row, outside)
		json_array_append_new(changes, files_json(row->path, 'A', "outside", 0, row->mode,
							  (json_int_t)row->files));
	json_print(json_pack("{s:o, s:o, s:o, s:o, s:o}", "session",
			     json_from_session(changeset->session, branch), "changes", changes,
			     "commits", commits_json(&history), "worktrees",
			     worktrees_json(&history), "packages",
			     packages_json(changeset->session)));
	return 0;
}
