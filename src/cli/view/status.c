#include "cli/view/status.h"

#include "cli/term/json.h"
#include "cli/term/output.h"
#include "cli/view/history.h"
#include "cli/view/outside.h"
#include "session/git/branch.h"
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
	if (changeset_is_empty(changeset) && !outside.len && !history_is_empty(&history))
		summary = xstrdup("work in git only");
	else
		summary = summarize_with_outside(changeset, &outside);
	fprintf(out, "Session %s (%s)%s%s: %s\n", session->name, state, branch ? " on " : "",
		branch ? quote(branch) : "", summary);
	show_history(&history, out);
	for (enum change_class class = CHANGE_ORDINARY; class <= CHANGE_SKIPPED; class ++)
		report_print(&report, class, session->name, out);
	outside_print(&outside, changeset, out);
	show_checkpoints(session, out);
	return 0;
}

static char *renamed_from(const struct row *row)
{
	if (row->letter != 'R' || row->is_group)
		return NULL;
	return format("%s%s", row->tree->prefix, row->change->renamed->path);
}

void show_status_porcelain(const struct report *report, const struct outside *outside,
			   bool nul_terminated)
{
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
	list_each (row, outside)
		printf("Ao  %s%c", nul_terminated ? row->path : quote(row->path),
		       nul_terminated ? '\0' : '\n');
}

static json_t *mode_json(const struct row *row, const struct version *version)
{
	return row->is_group || !version->mode ? json_null() : json_sprintf("%06o", version->mode);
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
			 mode_json(row, from ? &change->renamed->old : &change->old), "new_mode",
			 mode_json(row, &change->new), "conflict", json_from_text(row->conflict),
			 "merges", row->merges, "added", (json_int_t)tally->added, "changed",
			 (json_int_t)tally->changed, "deleted", (json_int_t)tally->deleted);
}

static json_t *outside_json(const struct outside_row *row)
{
	return json_pack("{s:o, s:n, s:s, s:s, s:n, s:n, s:o, s:n, s:b, s:I, s:i, s:i}", "path",
			 json_from_text(row->path), "from", "change", "A", "class", "outside",
			 "reason", "old_mode", "new_mode",
			 row->mode ? json_sprintf("%06o", row->mode) : json_null(), "conflict",
			 "merges", false, "added", (json_int_t)row->files, "changed", 0, "deleted",
			 0);
}

json_t *json_from_session(const struct session *session)
{
	AUTO_FREE char *branch = session_branch(session);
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
	AUTO(history) history = { 0 };
	json_t *changes;
	int r = history_read(&history, changeset, NULL, err);

	if (r < 0)
		return r;
	changes = json_array();
	list_each (row, report)
		json_array_append_new(changes, row_json(row));
	list_each (row, outside)
		json_array_append_new(changes, outside_json(row));
	json_print(json_pack("{s:o, s:o, s:o, s:o}", "session",
			     json_from_session(changeset->session), "changes", changes, "commits",
			     commits_json(&history), "worktrees", worktrees_json(&history)));
	return 0;
}
