#include "cli/view/report.h"

#include "cli/term/output.h"
#include "cli/view/hint.h"
#include "session/ops/sync.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define PATHS_IN_HINT 3

static enum change_class shown_class(const struct change *change)
{
	return change->class == CHANGE_APPEND ? CHANGE_STATE : change->class;
}

/* How much of its path a change shares with the others of its row; -1 if it stands alone. */
static ssize_t group_length(const struct change *change)
{

	if (shown_class(change) == CHANGE_STATE)
		return 0;
	if (change->class == CHANGE_IGNORED && change->ignored_dir)
		return (ssize_t)change->ignored_dir;

	return -1;
}

void tally_add(struct tally *tally, const struct change *change)
{
	char letter = change_letter(change);

	tally->added += letter == 'A';
	tally->deleted += letter == 'D';
	tally->changed += letter != 'A' && letter != 'D';
}

static char *shown_path(const struct tree_changes *tree, const struct change *change, ssize_t group)
{
	bool is_dir = S_ISDIR(change->new.mode ?: change->old.mode);

	if (group < 0)
		return format("%s%s%s", tree->prefix, change->path, is_dir ? "/" : "");
	return format("%s%.*s%s", tree->prefix, (int)group, change->path, group ? "/" : "");
}

/* Returns the index of the row that it went to. `group` is that of the last group's row. */
static size_t add_change(struct report *report, const struct tree_changes *tree,
			 const struct change *change, size_t group)
{
	ssize_t length = group_length(change);
	AUTO_FREE char *path = shown_path(tree, change, length);
	struct row *row = group < report->len ? &report->at[group] : NULL;

	if (!row || length < 0 || row->class != shown_class(change) || !streq(row->path, path)) {
		row = list_push(report);
		*row = (struct row){
			.tree = tree,
			.change = change,
			.path = take(&path),
			.class = shown_class(change),
			.letter = change_letter(change),
			.is_group = length >= 0,
		};
	}
	if (row->letter != change_letter(change))
		row->letter = 'M';
	tally_add(&row->tally, change);
	return row->is_group ? (size_t)(row - report->at) : group;
}

static bool is_in_scope(const struct change *change, const struct selection *selection,
			enum report_scope scope)
{
	if (scope == REPORT_RELEASED)
		return selection_has(selection, change) && change->class == CHANGE_HELD;
	return scope == REPORT_ALL || !selection_has(selection, change);
}

void report_build(struct report *report, const struct changeset *changeset,
		  const struct strings *paths, const struct selection *selection,
		  enum report_scope scope)
{
	list_each (tree, &changeset->trees) {
		size_t group = SIZE_MAX;

		list_each (change, &tree->changes)
			if (!change_is_implied(&tree->changes, change) &&
			    changeset_matches(tree, change, paths) &&
			    is_in_scope(change, selection, scope))
				group = add_change(report, tree, change, group);
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	if (left->tree != right->tree)
		return left->tree < right->tree ? -1 : 1;
	return (left->change > right->change) - (left->change < right->change);
}

struct row *report_find(const struct report *report, const struct tree_changes *tree,
			const struct change *change)
{
	const struct row key = { .tree = tree, .change = change };
	struct row *row = list_search(report, &key, compare_rows);

	return row && !row->is_group ? row : NULL;
}

/* A conflict of a change that has no row shows at the next row, which is what implies it. */
static void flag_conflict(struct report *report, const struct tree_changes *tree,
			  const struct conflict *conflict)
{
	const struct change *change = conflict->change;
	struct row *row;

	if (change->renamed && !change->new.mode)
		change = change->renamed;
	while (!change->renamed && change_is_implied(&tree->changes, change))
		change++;
	row = report_find(report, tree, change);
	if (!row || row->conflict)
		return;
	if (streq(conflict->path, change->path))
		row->conflict = xstrdup(conflict->reason);
	else
		row->conflict = format("%s: %s", quote(conflict->path), conflict->reason);
}

static int check_tree(struct report *report, struct changeset *changeset, struct tree_changes *tree,
		      struct error *err)
{
	AUTO(selection) listed = { 0 };
	AUTO(plan) plan = { 0 };
	int r;

	list_each (change, &tree->changes)
		selection_set(&listed, &tree->changes, change,
			      change->class == CHANGE_ORDINARY || change->class == CHANGE_HELD ||
				      (change->class == CHANGE_IGNORED && !change->ignored_dir));
	selection_complete(&listed, &tree->changes);
	r = plan_commit(&plan, changeset, tree, &listed,
			&(struct plan_options){ .forecast = true, .dry_run = true }, err);
	list_each (conflict, &plan.conflicts)
		flag_conflict(report, tree, conflict);
	list_each (path, &plan.merged) {
		struct row *row = report_find(report, tree, changes_find(&tree->changes, *path));

		if (row)
			row->merges = !row->conflict;
	}
	return r;
}

bool is_on_branch(const struct history *history, const struct tree_changes *tree,
		  const struct change *change)
{
	return !*tree->prefix && strings_search(&history->released, change->path);
}

void report_follow_branch(struct report *report, const struct history *history)
{
	list_each (row, report)
		if (is_on_branch(history, row->tree, row->change))
			row->class = CHANGE_ORDINARY;
}

static void flag_unresolved(struct report *report, const struct session *session)
{
	list_each (row, report) {
		const char *reason = row->is_group || *row->tree->prefix
					     ? NULL
					     : sync_why_unresolved(session, row->change);

		if (!reason)
			continue;
		free(row->conflict);
		row->conflict = format("not resolved since a sync (%s)", reason);
		row->merges = false;
	}
}

int report_check(struct report *report, struct changeset *changeset, struct error *err)
{
	AUTO(history) history = { 0 };
	int r = history_read_branch(&history, changeset, err);

	if (r < 0)
		return r;
	report_follow_branch(report, &history);
	list_each (tree, &changeset->trees) {
		/* Work that goes to a branch never meets the checkout. */
		if (history.branch && tree == changeset_project_tree(changeset))
			continue;
		/* The changes of a project that is gone can still be shown. */
		if (tree->changes.len && access(tree->tree->source, F_OK) == 0 &&
		    check_tree(report, changeset, tree, err) < 0)
			return error_result(err);
	}
	if (changeset->session)
		flag_unresolved(report, changeset->session);
	return 0;
}

void report_release(struct report *report)
{
	list_each (row, report) {
		free(row->path);
		free(row->conflict);
	}
	free(report->at);
	*report = (struct report){ 0 };
}

static void add_count(struct buffer *out, size_t count, const char *what)
{
	if (count)
		buffer_format(out, "%s%zu %s", out->len ? ", " : "", count, what);
}

/* Alone it reads "2 files in worktrees", and after another count ", 2 in worktrees". */
static void add_files(struct buffer *out, size_t count, const char *where)
{
	if (count && !out->len)
		buffer_format(out, "%zu file%s %s", count, plural(count), where);
	else
		add_count(out, count, where);
}

void tally_describe(const struct tally *tally, struct buffer *out)
{
	add_count(out, tally->added, "added");
	add_count(out, tally->changed, "changed");
	add_count(out, tally->deleted, "deleted");
}

char *summarize_changes(const struct changeset *changeset, const struct history *history,
			size_t outside, size_t system)
{
	size_t counts[CHANGE_SKIPPED + 1] = { 0 };
	struct buffer out = { 0 };
	struct tally tally = { 0 };

	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			if (change_is_implied(&tree->changes, change))
				continue;
			if (change->class == CHANGE_ORDINARY || is_on_branch(history, tree, change))
				tally_add(&tally, change);
			else
				counts[shown_class(change)]++;
		}
	}
	tally_describe(&tally, &out);
	add_count(&out, counts[CHANGE_HELD], "held");
	add_count(&out, counts[CHANGE_IGNORED], "ignored");
	add_count(&out, counts[CHANGE_STATE], "of the agent's records");
	add_count(&out, counts[CHANGE_SKIPPED], "skipped");
	add_files(&out, history_count_worktree_files(history), "in worktrees");
	add_files(&out, outside, "outside the project");
	add_count(&out, system, system == 1 ? "system file" : "system files");
	return out.data ?: xstrdup(history_is_empty(history) ? "no changes" : "work in git only");
}

static void add_remark(struct buffer *out, const char *remark)
{
	buffer_format(out, "%s%s", out->len ? "; " : "", remark);
}

static void describe(const struct row *row, struct buffer *out)
{
	const struct change *change = row->change;

	if (row->is_group)
		tally_describe(&row->tally, out);
	else if (change->old.mode != change->new.mode && row->letter == 'M')
		buffer_format(out, "mode %03o -> %03o", change->old.mode & ALLPERMS,
			      ALLPERMS & change->new.mode);
	if (row->class == CHANGE_HELD || row->class == CHANGE_SKIPPED)
		add_remark(out, change->reason);
	if (change->stripped && !row->is_group && row->class != CHANGE_SKIPPED)
		add_remark(out, "without its setuid or setgid bit");
	if (row->merges)
		add_remark(out, "merges with the project's change");
}

void row_print(const struct row *row, FILE *out)
{
	enum color tint = row->letter == 'A'   ? COLOR_GREEN
			  : row->letter == 'D' ? COLOR_RED
					       : COLOR_YELLOW;
	const char *reset = color(out, COLOR_RESET);
	AUTO(buffer) remarks = { 0 };

	fprintf(out, "  %s%c%s ", color(out, tint), row->letter, reset);
	if (row->letter == 'R' && !row->is_group)
		fprintf(out, "%s%s -> ", quote(row->tree->prefix),
			quote(row->change->renamed->path));
	fputs(quote(row->path), out);
	describe(row, &remarks);
	if (remarks.len)
		fprintf(out, "  %s(%s)%s", color(out, COLOR_DIM), remarks.data, reset);
	if (row->conflict)
		fprintf(out, "  %sconflict: %s%s", color(out, COLOR_RED), row->conflict, reset);
	fputc('\n', out);
}

/* As it would be typed in the current directory. */
static void add_path_argument(struct buffer *out, const char *path)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	const char *below = cwd ? path_within(path, cwd) : NULL;

	buffer_add_shell_word(out, below && *below && *below != '~' ? below : path);
}

/* Few paths are each named, or else their few directories. For more there is the review. */
static char *command_for_held(const struct report *report, const char *session)
{
	AUTO(strings) paths = { 0 }, dirs = { 0 };
	struct buffer command = { 0 };

	list_each (row, report) {
		const char *path = row->change->path, *root = row->tree->tree->path;
		AUTO_FREE char *dir = path_parent(path);

		if (row->class != CHANGE_HELD || row->change->torn)
			continue;
		if (!streq(quote(path), path))
			return format("session review %s", session);
		strings_adopt(&paths, path_join(root, path));
		strings_adopt(&dirs, path_join(root, *dir ? dir : path));
	}
	strings_sort(&dirs);
	if (dirs.len > PATHS_IN_HINT)
		return format("session review %s", session);
	buffer_format(&command, report->for_pull_request ? "session pr %s" : "session commit %s",
		      session);
	list_each (path, paths.len > PATHS_IN_HINT ? &dirs : &paths) {
		buffer_add_text(&command, " --allow ");
		add_path_argument(&command, *path);
	}
	return command.data;
}

static void print_rows(const struct report *report, enum change_class class, bool torn,
		       const char *title, const char *command, FILE *out)
{
	bool first = true;

	list_each (row, report) {
		if (row->class != class || (class == CHANGE_HELD && row->change->torn != torn))
			continue;
		if (take(&first)) {
			fprintf(out, "%s%s%s", color(out, COLOR_BOLD), title,
				color(out, COLOR_RESET));
			if (command)
				print_hint(out, " (apply with '%s')", command);
			fputs(":\n", out);
		}
		row_print(row, out);
	}
}

void report_print(const struct report *report, enum change_class class, const char *session,
		  FILE *out)
{
	static const char *const titles[] = {
		[CHANGE_ORDINARY] = "Changes",	     [CHANGE_HELD] = "Held",
		[CHANGE_IGNORED] = "Ignored by git", [CHANGE_STATE] = "The agent's records",
		[CHANGE_SKIPPED] = "Never applied",
	};
	AUTO_FREE char *command = NULL;

	if (class == CHANGE_HELD) {
		AUTO_FREE char *accept =
			session ? format("session commit %s --accept-torn", session) : NULL;

		print_rows(report, class, true, "Perhaps damaged", accept, out);
	}
	if (session && class == CHANGE_HELD)
		command = command_for_held(report, session);
	else if (session && class == CHANGE_IGNORED)
		command = format("session commit %s --ignored", session);
	print_rows(report, class, false, titles[class], command, out);
}
