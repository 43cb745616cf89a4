#include "cli/view/history.h"

#include "cli/term/output.h"
#include "cli/view/worktree.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* Long enough that an agent cannot make two commits look like one by chance. */
#define SHORT_ID 10

static void show_commit(const struct history_commit *commit, FILE *out)
{
	AUTO_FREE char *words = format("%s (%s)\n", commit->subject, commit->author);

	fprintf(out, "  %s%.*s%s ", color(out, COLOR_YELLOW), SHORT_ID, commit->id.hex,
		color(out, COLOR_RESET));
	if (*commit->repository)
		fprintf(out, "[%s] ", quote(commit->repository));
	print_visible(words, out);
}

static void show_commits(const struct history *history, bool in_other_ref, FILE *out)
{
	size_t count = 0;

	list_each (commit, &history->commits)
		count += commit->in_other_ref == in_other_ref;
	if (count)
		fprintf(out, "%s%zu commit%s%s:%s\n", color(out, COLOR_BOLD), count, plural(count),
			in_other_ref ? " in other branches, tags and stashes" : "",
			color(out, COLOR_RESET));
	list_each (commit, &history->commits)
		if (commit->in_other_ref == in_other_ref)
			show_commit(commit, out);
}

static void show_worktree(const struct history_worktree *worktree, FILE *out)
{
	fprintf(out, "%sWorktree %s%s (arrives on the branch '%s'):\n", color(out, COLOR_BOLD),
		quote(worktree->path), color(out, COLOR_RESET), quote(worktree->branch));
	list_each (delta, &worktree->changes)
		fprintf(out, "  %c %s\n", delta_letter(delta), quote(delta->path));
}

void show_history(const struct history *history, FILE *out)
{
	show_commits(history, false, out);
	show_commits(history, true, out);
	list_each (worktree, &history->worktrees)
		show_worktree(worktree, out);
	list_each (notice, &history->notices) {
		AUTO_FREE char *line = format("git: %s\n", *notice);

		print_visible(line, out);
	}
	list_each (path, &history->held)
		fprintf(out, "git: %sheld%s inside a commit: %s\n", color(out, COLOR_RED),
			color(out, COLOR_RESET), quote(*path));
	if (history->commits.len || history->worktrees.len || history->notices.len)
		fputc('\n', out);
}

void report_history(const struct history *history)
{
	list_each (line, &history->report)
		say("%s", *line);
	list_each (line, &history->hints)
		say_hint("%s", *line);
}
