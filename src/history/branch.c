/* Stopping work that was begun on one branch from landing on another, and checking --onto. */
#include "session/git/branch.h"
#include "history/import.h"
#include "session/git/layout.h"
#include "session/git/refs.h"
#include "session/history/history.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static bool gets_files(const struct changeset *changeset, const struct selection *selection,
		       const struct layout *layout, const struct repo *repo)
{
	list_each (change, &changeset_project_tree(changeset)->changes)
		if (selection_has(selection, change) && !change_is_ignored(change) &&
		    path_within(change->path, repo->work_tree) &&
		    layout_repo_of(layout, change->path) == repo)
			return true;
	return false;
}

static bool can_switch_to(const struct repository *repository, const char *branch)
{
	const struct git git = { .dir = repository->work_tree };
	AUTO_FREE char *ref = format(BRANCHES "%s", branch);
	AUTO(error) unknown = { 0 };

	return git_run(&git, GIT_IO(), &unknown, "show-ref", "--verify", ref) == 0 &&
	       branch_is_checked_out(&git, ref, &unknown) == 0;
}

static void add_command_with_onto(struct buffer *out, const char *name, const struct strings *onto)
{
	buffer_format(out, "session commit %s", name);
	list_each (branch, onto) {
		buffer_add_text(out, " --onto ");
		buffer_add_shell_word(out, *branch);
	}
}

static int stop_switched(const struct changeset *changeset, const struct repository *repository,
			 const char *begun, const char *now, const struct strings *onto,
			 struct error *err)
{
	const char *where = path_within(repository->work_tree, changeset->project->path);
	AUTO(buffer) choices = { 0 };

	stop(err, "the work was begun on '%s', and %s%s%s is on '%s' now", quote(begun),
	     *where ? "'" : "", *where ? quote(where) : "the project", *where ? "'" : "",
	     quote(now));
	if (can_switch_to(repository, begun)) {
		buffer_add_text(&choices, "'");
		add_git_command(&choices, *where ? repository->work_tree : NULL, "switch", begun);
		buffer_add_text(&choices, " && ");
		add_command_with_onto(&choices, changeset->session->name, onto);
		buffer_format(&choices, "' applies it to '%s'; ", quote(begun));
	}
	buffer_add_text(&choices, "'");
	add_command_with_onto(&choices, changeset->session->name, onto);
	buffer_add_text(&choices, " --onto ");
	buffer_add_shell_word(&choices, now);
	return hint(err, "%s' applies it to '%s'", choices.data, quote(now));
}

static int check_repo(const struct changeset *changeset, const struct repo *repo,
		      const struct strings *onto, struct error *err)
{
	const struct tree *tree = session_tree(changeset->session, repo_tree_name(repo));
	AUTO_FREE char *path = path_join(changeset->project->path, repo->work_tree);
	AUTO_REPOSITORY *repository = repository_at(path);
	AUTO_FREE char *begun = stack_branch(changeset->session, repo, &tree->base);
	AUTO_FREE char *now = NULL, *ended = NULL;

	if (!repository || !begun)
		return 0;
	now = host_branch(repository) ?: xstrdup("HEAD");
	if (streq(now, begun) || strings_contain(onto, now))
		return 0;
	ended = stack_branch(changeset->session, repo, &tree->own);
	if (ended && streq(ended, now))
		return 0;
	return stop_switched(changeset, repository, begun, now, onto, err);
}

int history_check_branches(const struct changeset *changeset, const struct selection *selection,
			   const struct strings *onto, struct error *err)
{
	const struct strings none = { 0 };
	AUTO(layout) layout = { 0 };
	int r = layout_read(&layout, changeset->session, err);

	if (r < 0)
		return r;
	list_each (repo, &layout.repos) {
		if (!gets_files(changeset, selection, &layout, repo))
			continue;
		r = check_repo(changeset, repo, onto ?: &none, err);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Appends the branch that each of the session's repositories is on in the project. */
static int list_host_branches(const struct session *session, struct strings *branches,
			      struct error *err)
{
	AUTO(layout) layout = { 0 };
	int r = layout_read(&layout, session, err);

	if (r < 0)
		return r;
	list_each_reverse (repo, &layout.repos) {
		AUTO_FREE char *path = path_join(session->project->path, repo->work_tree);
		AUTO_REPOSITORY *repository = repository_at(path);

		if (repository)
			strings_adopt(branches, host_branch(repository) ?: xstrdup("HEAD"));
	}
	return 0;
}

static int stop_kept_out(const struct repo_import *import, const struct history_import *importer,
			 const char *branch, const struct strings *onto, struct error *err)
{
	AUTO(buffer) command = { 0 };

	stop(err, "--onto moves no commits, and the session's work in git is for '%s', not '%s'",
	     branch_name(import->own.branch), quote(branch));
	error_add_hint(err, "'session commit %s' keeps it off '%s'",
		       importer->changeset->session->name, quote(branch));
	add_command_with_onto(&command, importer->changeset->session->name, onto);
	return offer_files_with(importer, command.data, err);
}

int history_check_onto(const struct history *history, const struct changeset *changeset,
		       const struct strings *onto, struct error *err)
{
	const struct history_import *importer = history->importer;
	AUTO(strings) branches = { 0 };
	int r;

	if (!onto || !onto->len)
		return 0;
	r = list_host_branches(changeset->session, &branches, err);
	if (r < 0)
		return r;
	list_each (name, onto) {
		if (strings_contain(&branches, *name))
			continue;
		if (branches.len == 1)
			return stop(
				err,
				"--onto takes the branch that you are on, which is '%s', not '%s'",
				quote(branches.at[0]), quote(*name));
		return stop(err, "--onto takes a branch that you are on, and you are not on '%s'",
			    quote(*name));
	}
	if (!importer)
		return 0;
	list_each (import, &importer->repos) {
		const char *now = skip_prefix(import->project.branch ?: "", BRANCHES) ?: "HEAD";

		if (import->keeps_out && !import->nested_out && strings_contain(onto, now))
			return stop_kept_out(import, importer, now, onto, err);
	}
	return 0;
}
