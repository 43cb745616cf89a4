#include "session/ops/pr.h"
#include "cli/attempts.h"
#include "cli/commit.h"
#include "cli/queue.h"
#include "cli/term/prompt.h"
#include "session/history/history.h"
#include "session/ops/commit.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void say_outcome(const struct pr *pr)
{
	if (pr->outcome == PR_OPENED)
		say("opened a pull request");
	else if (pr->outcome == PR_UPDATED)
		say("%s", pr->was_current ? "the pull request is up to date"
					  : "updated the pull request");
	else if (pr->url)
		say("this page opens a pull request, unless the branch has one:");
	else
		say("open a pull request on the remote's site, or install gh or glab to have it done");
	if (pr->url)
		puts(quote(pr->url));
}

/* The options that only a pull request has, for a hint. */
static void add_pr_options(struct buffer *command, const struct arguments *args)
{
	if (arg_given(args, "base")) {
		buffer_add_text(command, " --base ");
		buffer_add_shell_word(command, arg_value(args, "base"));
	}
	buffer_format(command, "%s%s", arg_given(args, "draft") ? " --draft" : "",
		      arg_given(args, "discard-others") ? " --discard-others" : "");
}

static const char *landed_branch(const struct session *session)
{
	return skip_prefix(session_landed_branch(session) ?: "", BRANCHES);
}

static void catch_up(const struct pr *pr, const struct session *session, const char *asked)
{
	const char *branch = landed_branch(session);

	if (branch && streq(asked ?: branch, branch) && pr_catch_up(pr, branch))
		say("fetched the commits that the remote's '%s' has, and yours lacked",
		    quote(branch));
}

/* No undo takes a push back, and the user may not mean to publish their own commits. */
static int confirm_unpushed(const struct pr *pr, struct error *err)
{
	AUTO(prompt) prompt = { .preset = 'n' };
	int key;

	if (!pr->unpushed || !pr->base)
		return 0;
	say("'%s' builds on %zu commit%s of yours that you had not pushed", quote(pr->branch),
	    pr->unpushed, plural(pr->unpushed));
	if (!prompt_is_possible())
		return 0;
	prompt_offer(&prompt, 'y', "push it; the request then has your commits too");
	prompt_offer(&prompt, 'n', "push nothing; the branch keeps the work");
	key = prompt_ask(&prompt, "Push the branch all the same", err);
	if (key < 0)
		return key;
	return key == 'y' ? 0 : stop(err, "nothing was pushed");
}

static int push_and_open(struct pr *pr, const struct workspace *workspace, const char *branch,
			 struct error *err)
{
	int r = pr_prepare(pr, branch, err);

	if (r < 0)
		return r;
	r = confirm_unpushed(pr, err);
	if (r < 0)
		return r;
	r = pr_push(pr, workspace, err);
	if (r < 0)
		return r;
	if (!pr->was_current)
		say("pushed '%s' to '%s'", quote(pr->branch), quote(pr->remote));
	return pr_open(pr, err);
}

static int propose(struct pr *pr, const struct workspace *workspace, const struct session *session,
		   const struct commit_request *request, const struct arguments *args,
		   struct error *err)
{
	int r = push_and_open(pr, workspace, request->branch ?: landed_branch(session), err);
	AUTO(buffer) command = { 0 };

	if (r >= 0 || pr->url)
		say_outcome(pr);
	if (r >= 0 || !pr->branch || pr->is_behind)
		return r;
	add_commit_command(&command, session->name, request);
	add_pr_options(&command, args);
	return hint(err, "the branch and the session have all of the work; '%s' tries again",
		    command.data);
}

static int cmd_pr(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(commit_request) request = { .for_pull_request = true };
	AUTO(pr) pr = { .draft = arg_given(args, "draft") };
	AUTO(strings) allowed = { 0 }, others = { 0 };
	AUTO(session) session = { 0 };
	AUTO(buffer) message = { 0 };
	int r = commit_parse_landing(args, &request, &message, err);

	if (r < 0)
		return r;
	pr.message = request.message;
	r = read_test_options(workspace, args, err);
	if (r < 0)
		return r;
	r = workspace_session(workspace, arg_name(args, 0), &session, err);
	if (r < 0)
		return r;
	r = find_other_attempts(workspace, args, session.name, &others, err);
	if (r < 0)
		return r;
	r = pr_begin(&pr, workspace, &session, arg_value(args, "base"), err);
	if (r < 0)
		return r;
	catch_up(&pr, &session, request.branch);
	arg_values(args, "allow", &allowed);
	workspace_paths(workspace, &allowed, &request.allowed);
	r = commit_requested(workspace, session.name, &request, &(struct plan_options){ 0 }, err);
	if (r != 0)
		return r;
	r = session_reload(&session, err);
	if (r < 0)
		return r;
	r = propose(&pr, workspace, &session, &request, args, err);
	if (r < 0)
		return r;
	return discard_other_attempts(workspace, &others, err);
}

const struct command pr_command = {
	.name = "pr",
	.group = GROUP_MAIN,
	.summary = "put a session's work on a branch, push it, and open a pull request",
	.operands = "[NAME]",
	.example = "session pr fix-login -m 'Fix the login'",
	.options =
		(const struct command_option[]){
			{ "message", 'm', "MESSAGE",
			  "for the uncommitted work, and for the request" },
			{ "branch", 'b', "BRANCH",
			  "use this branch, and not one named as the session" },
			{ "base", 0, "BRANCH", "ask to merge into this branch of the remote" },
			{ "draft", 0, NULL, "open the request as a draft" },
			{ "allow", 0, "PATH",
			  "take held changes at or below PATH; may be repeated" },
			TEST_OPTIONS,
			DISCARD_OTHERS_OPTION,
			{ 0 },
		},
	.max_names = 1,
	.run = cmd_pr,
};
