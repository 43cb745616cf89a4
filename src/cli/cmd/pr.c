#include "session/ops/pr.h"
#include "cli/attempts.h"
#include "cli/commit.h"
#include "cli/queue.h"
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
		say("updated the pull request");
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

static int propose(struct pr *pr, const struct workspace *workspace, const struct session *session,
		   const struct commit_request *request, const struct arguments *args,
		   struct error *err)
{
	const char *landed = skip_prefix(session_landed_branch(session) ?: "", BRANCHES);
	int r = pr_push(pr, workspace, request->branch ?: landed, err);
	AUTO(buffer) command = { 0 };

	if (r >= 0) {
		say("pushed '%s' to '%s'", quote(pr->branch), quote(pr->remote));
		if (pr->unpushed && pr->base)
			say("it builds on %zu commit%s of yours that you had not pushed",
			    pr->unpushed, plural(pr->unpushed));
		r = pr_open(pr, err);
	}
	if (r >= 0 || pr->url)
		say_outcome(pr);
	if (r >= 0 || !pr->branch)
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
