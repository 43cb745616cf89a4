#include "cli/exit-action.h"

#include "cli/actions.h"
#include "cli/review/review.h"
#include "cli/term/prompt.h"
#include "cli/view/diff.h"
#include "cli/view/network-log.h"
#include "cli/view/outside.h"
#include "cli/view/packages.h"
#include "session/history/history.h"
#include "session/ops/outside.h"
#include "session/ops/packages.h"
#include "session/store/editors.h"
#include "session/util/notice.h"

#include <termios.h>

static const struct verb {
	struct prompt_key key;
	int (*act)(struct workspace *workspace, const char *name, struct error *err);
} verbs[] = {
	{ { 'd', "show the changes as a patch" }, diff_session },
	{ { 'r', "go through the changes, and commit those you accept" }, review_session },
	{ { 'c', "apply the changes to the project" }, commit_session },
	{ { 'k', "keep the session for later" }, NULL },
	{ { 'x', "discard the session; 'session undo' brings it back" }, discard_session },
};

/* Undoes the states in which the agent could leave the terminal hiding a part of the changes. */
static const char plain_terminal[] = "\030"		/* ends an unfinished sequence */
				     "\033[0m"		/* no concealing colours */
				     "\033(B\017"	/* letters, not lines */
				     "\0337\033[r\0338" /* the whole screen scrolls */
				     "\033[?7h";	/* long lines wrap */

static bool has_work(const struct changeset *changeset)
{
	return !changeset_is_empty(changeset) || history_is_pending(changeset->session);
}

/* A plain commit applies none of those. The agent's records are not what the user came for. */
static bool has_only_ignored(const struct changeset *changeset)
{
	bool found = false;

	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			if (change->class == CHANGE_ORDINARY &&
			    !change_is_implied(&tree->changes, change))
				return false;
			found |= change->class == CHANGE_IGNORED;
		}
	}
	return found && !history_is_pending(changeset->session);
}

static void say_kept(const struct changeset *changeset, const char *summary)
{
	const char *name = changeset->session->name;

	say("kept '%s': %s", name, summary);
	if (has_only_ignored(changeset))
		say_hint(
			"'session status %s' lists its changes; 'session commit %s --ignored' applies them",
			name, name);
	else if (has_work(changeset))
		say_hint("'session diff %s' shows its changes; 'session commit %s' applies them",
			 name, name);
}

/* NULL to keep the session, which is also what the end of the input means. */
static const struct verb *choose(struct project *project)
{
	AUTO(prompt) prompt = { .preset = 'k' };
	AUTO(error) ignored = { 0 };
	int letter;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		prompt_offer(&prompt, verbs[i].key.letter, verbs[i].key.help);
	project_unpin(project);
	/* What was typed for the agent, or what it had the terminal type, is no answer. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	letter = prompt_ask(&prompt, "Diff, review, commit, keep or discard", &ignored);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (verbs[i].key.letter == letter && verbs[i].act)
			return &verbs[i];
	return NULL;
}

static int ask(struct workspace *workspace, struct changeset *changeset, const char *summary,
	       struct error *err)
{
	const char *name = changeset->session->name;
	const struct verb *verb;
	int r;

	fputs(plain_terminal, stderr);
	say("'%s' has ended: %s", name, summary);
	r = show_status(changeset, stderr, err);
	if (r < 0)
		return r;
	while ((verb = choose(&workspace->project))) {
		int result = project_pin(&workspace->project, err);

		if (result == 0)
			result = verb->act(workspace, name, err);
		project_unlock(&workspace->project);
		if (result < 0)
			say_error(err);
		error_release(err);
		if (!session_exists(&workspace->project, name) ||
		    (result >= 0 && verb->act != diff_session))
			return 0;
	}
	say_kept(changeset, summary);
	return 0;
}

static int decide(struct run *run, struct changeset *changeset, enum exit_action exit_action,
		  int status, struct error *err)
{
	AUTO_FREE char *summary = NULL;
	AUTO(outside) outside = { 0 };
	struct attached *attached = &run->job.attached;
	bool asks_here;

	if (exit_action == EXIT_ACTION_COMMIT && status == 0)
		return commit_unattended(run->workspace, run->session.name, err);
	if (exit_action == EXIT_ACTION_COMMIT)
		say("not committing: the command's status was %d", status);
	outside_list_or_warn(&outside, changeset);
	summary = summarize_with_outside(changeset, &outside);
	asks_here = exit_action == EXIT_ACTION_ASK && !run->job.dismissed && prompt_is_possible();
	attached->asks = exit_action == EXIT_ACTION_ASK && attached->len &&
			 (attached->typed_last || !asks_here);
	if (attached->asks && asks_here)
		say("'%s' has ended, and asks on another terminal what to do", run->session.name);
	if (attached->asks)
		return 0;
	if (asks_here)
		return ask(run->workspace, changeset, summary, err);
	say_kept(changeset, summary);
	outside_print(&outside, changeset, stderr);
	packages_print(changeset->session, stderr);
	return 0;
}

int ask_what_to_do(struct workspace *workspace, struct session *session, struct error *err)
{
	AUTO(changeset) changeset = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO_FREE char *summary = NULL;
	int r;

	r = project_pin(&workspace->project, err);
	if (r < 0)
		return r;
	r = session_reload(session, err);
	if (r < 0)
		return r;
	r = changeset_load(&changeset, session, workspace->settings, err);
	if (r < 0)
		return r;
	outside_list_or_warn(&outside, &changeset);
	summary = summarize_with_outside(&changeset, &outside);
	return ask(workspace, &changeset, summary, err);
}

static bool is_idle(struct session *session, const struct changeset *changeset)
{
	return !has_work(changeset) && !session->checkpoints.len &&
	       !session_system_changes(session) && !outside_has_files(session, changeset->settings);
}

static bool wrote_to_project(const struct session *session)
{
	const struct tree *tree = session_tree(session, "project");
	AUTO(strings) names = { 0 };

	return tree &&
	       (tree_list_path(session->project->layers, tree_upper(tree).text, &names) < 0 ||
		names.len);
}

/* A new session in which nothing happened skips the trash, unless it has a log of its output. */
static int discard(struct run *run, struct error *err)
{
	struct session *session = &run->session;
	AUTO(error) unreadable = { 0 };
	AUTO(changeset) changeset = { 0 };

	network_summarize(&run->network, session, false);
	if (run->fresh && !run_is_detached(run) && !wrote_to_project(session) &&
	    changeset_load(&changeset, session, run->workspace->settings, &unreadable) == 0 &&
	    is_idle(session, &changeset))
		return run_purge(run, err);
	return discard_session(run->workspace, session->name, err);
}

static int look_at_changeset(struct run *run, enum exit_action exit_action, int status,
			     struct error *err)
{
	struct session *session = &run->session;
	AUTO(changeset) changeset = { 0 };
	int r = changeset_load(&changeset, session, run->workspace->settings, err);
	bool idle = r == 0 && is_idle(session, &changeset);
	/* A detached session stays even if it changed nothing, for its log and its status. */
	bool vanishes = idle && !run->request->name && !run_is_detached(run) &&
			exit_action != EXIT_ACTION_KEEP && !session_is_open(session);

	network_summarize(&run->network, session, !vanishes);
	if (vanishes)
		return run_purge(run, err);
	if (idle && !run->request->name)
		say("kept '%s', which changed nothing", session->name);
	if (r == 0)
		return idle ? 0 : decide(run, &changeset, exit_action, status, err);
	/* Unless a commit was asked for, the run has done what it should. */
	wrap(err, "kept '%s'", session->name);
	if (exit_action == EXIT_ACTION_COMMIT && status == 0)
		return r;
	say_error(err);
	error_release(err);
	return 0;
}

int run_conclude(struct run *run, enum exit_action exit_action, int status, struct error *err)
{
	int r = project_pin(&run->workspace->project, err);

	if (r == 0)
		r = session_reload(&run->session, err);

	/* A hook, or someone who waited for it, may have dealt with it already. */
	if (r == -ENOENT) {
		error_release(err);
		return 0;
	}
	if (r < 0)
		return r;
	return exit_action == EXIT_ACTION_DISCARD
		       ? discard(run, err)
		       : look_at_changeset(run, exit_action, status, err);
}
