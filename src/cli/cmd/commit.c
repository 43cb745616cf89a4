#include "cli/commit.h"
#include "cli/attempts.h"
#include "cli/command.h"
#include "cli/queue.h"
#include "session/ops/undo.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static int parse_strategy(const struct arguments *args, enum strategy *strategy, struct error *err)
{
	static const char *const ways[] = { "markers", "prefer", NULL };
	const char *side = arg_value(args, "prefer");

	if (side && !streq(side, "project") && !streq(side, "session"))
		return misuse(err, "--prefer takes 'project' or 'session', not '%s'", quote(side));
	if (side)
		*strategy = streq(side, "project") ? STRATEGY_PROJECT : STRATEGY_SESSION;
	else if (arg_given(args, "markers"))
		*strategy = STRATEGY_MARKERS;
	return arg_exclusive(args, ways, err);
}

/* A commit that left only ignored files has sent the session to the trash. */
static int reopen(struct workspace *workspace, const char *name, struct undo *undo,
		  struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = session_names(&workspace->project, &names, err);

	if (r < 0 || (name ? strings_contain(&names, name) : names.len > 0))
		return r;
	r = workspace_lock(workspace, err);
	if (r < 0)
		return r;
	r = undo_reopen(undo, &workspace->project, name, err);
	project_unlock(&workspace->project);
	if (undo->shed)
		say("the trash has dropped the packages and build output of '%s'", undo->session);
	return r;
}

static int commit_one(struct workspace *workspace, const struct arguments *args, const char *name,
		      struct error *err)
{
	struct plan_options options = { .dry_run = arg_given(args, "dry-run") };
	AUTO(commit_request)
	request = { .ignored = arg_given(args, "ignored"), .torn = arg_given(args, "accept-torn") };
	AUTO(strings) allowed = { 0 }, others = { 0 };
	AUTO(undo) reopened = { 0 };
	AUTO(buffer) message = { 0 };
	int r = parse_strategy(args, &options.strategy, err);

	if (r < 0)
		return r;
	r = arg_exclusive(args, (const char *[]){ "branch", "onto", NULL }, err);
	if (r < 0)
		return r;
	r = commit_parse_landing(args, &request, &message, err);
	if (r < 0)
		return r;
	r = workspace_open(workspace, err);
	if (r < 0)
		return r;
	if (request.ignored && !options.dry_run) {
		r = reopen(workspace, name, &reopened, err);
		if (r < 0)
			return r;
	}
	arg_values(args, "allow", &allowed);
	arg_values(args, "onto", &request.onto);
	workspace_paths(workspace, &allowed, &request.allowed);
	workspace_paths(workspace, &args->trailing, &request.paths);
	name = reopened.session ?: name;
	r = find_other_attempts(workspace, args, name, &others, err);
	if (r < 0)
		return r;
	r = commit_requested(workspace, name, &request, &options, err);
	if (r < 0 || options.dry_run)
		return r;
	return discard_other_attempts(workspace, &others, err);
}

static int cmd_commit(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	int r;

	if (args->names.len > 1 && args->trailing.len)
		return misuse(err, "paths can be committed from one session at a time");
	if (args->names.len > 1 && arg_given(args, "discard-others"))
		return misuse(err, "--discard-others keeps one session, so name only that one");
	r = read_test_options(workspace, args, err);
	if (r < 0)
		return r;
	return commit_in_turn(workspace, args, commit_one, err);
}

const struct command commit_command = {
	.name = "commit",
	.group = GROUP_MAIN,
	.summary = "merge a session's changes into the project",
	.operands = "[NAME...] [-- PATH...]",
	.example = "session commit fix-login -- src/",
	.options =
		(const struct command_option[]){
			{ "message", 'm', "MESSAGE", "make the uncommitted work a git commit" },
			{ "branch", 'b', "BRANCH",
			  "put all work on BRANCH, and leave your checkout as it is" },
			TEST_OPTIONS,
			DISCARD_OTHERS_OPTION,
			{ "dry-run", 0, NULL, "show the plan, and change nothing" },
			{ "ignored", 0, NULL, "apply what git ignores too" },
			{ "allow", 0, "PATH",
			  "apply held changes at or below PATH; may be repeated" },
			{ "accept-torn", 0, NULL,
			  "take what a power cut may have damaged for whole" },
			{ "onto", 0, "BRANCH",
			  "apply work begun on another branch to BRANCH, which you are on" },
			{ "markers", 0, NULL, "leave conflicts in the project, between markers" },
			{ "prefer", 0, "project|session", "settle conflicts for that side" },
			{ 0 },
		},
	.max_names = SIZE_MAX,
	.trailing = TRAILING_PATHS,
	.run = cmd_commit,
};
