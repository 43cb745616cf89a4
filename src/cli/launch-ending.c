#include "session/cli/ending.h"

#include "session/cli/actions.h"
#include "session/cli/diff.h"
#include "session/cli/message.h"
#include "session/cli/review.h"
#include "session/merge/history.h"
#include "session/sandbox/terminal.h"
#include "session/util/text.h"

#include <ctype.h>

static const struct verb {
	const char *word;
	char key;
	int (*act)(struct context *context, const char *name, struct error *err);
} verbs[] = {
	{ "diff", 'd', diff_session },	     { "review", 'r', review_session },
	{ "commit", 'c', commit_session },   { "keep", 'k', NULL },
	{ "discard", 'x', discard_session },
};

static void say_kept(const struct session *session, const char *summary)
{
	say("kept '%s': %s", session->name, summary);
	say_hint("'session diff %s' shows its changes; 'session commit %s' applies them",
		 session->name, session->name);
}

/* NULL to keep the session, which is also what an empty line or the end of input means. */
static const struct verb *prompt(void)
{
	for (;;) {
		char line[64] = "";

		/* What was typed for the agent, or what it had the terminal type, is no answer. */
		tcflush(STDIN_FILENO, TCIFLUSH);
		fputs("[d]iff, [r]eview, [c]ommit, [k]eep or discard [x]? ", stderr);
		if (read(STDIN_FILENO, line, sizeof(line) - 1) <= 0)
			fputc('\n', stderr);
		line[strcspn(line, " \r\n")] = '\0';
		if (!*line)
			return NULL;
		for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
			if (strcasecmp(line, verbs[i].word) == 0 ||
			    (tolower((unsigned char)*line) == verbs[i].key && !line[1]))
				return verbs[i].act ? &verbs[i] : NULL;
	}
}

static int ask(struct launch *launch, struct work *work, const char *summary, struct error *err)
{
	struct context *context = launch->context;
	const char *name = launch->session.name;
	const struct verb *verb;
	int r;

	/* The agent may have left the terminal hiding text, or drawing lines in place of letters.
	 */
	fputs("\033[0m\033(B\017", stderr);
	say("'%s' has ended: %s", name, summary);
	r = show_status(work, stderr, err);
	while (r >= 0 && (verb = prompt())) {
		int result = verb->act(context, name, err);

		project_unlock(&context->project);
		if (result < 0)
			say_error(err);
		error_release(err);
		if (!session_exists(&context->project, name) ||
		    (result >= 0 && verb->act != diff_session))
			return 0;
	}
	if (r >= 0)
		say_kept(&launch->session, summary);
	return r;
}

static bool can_ask(const struct launch *launch)
{
	return !launch->job.dismissed && terminal_is_foreground(STDIN_FILENO) &&
	       isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
}

static int decide(struct launch *launch, struct work *work, enum ending ending, struct error *err)
{
	AUTO_FREE char *summary =
		work_is_empty(work) ? xstrdup("only git history") : summarize_work(work);
	const char *name = launch->session.name;

	if (ending == ENDING_COMMIT)
		return commit_session(launch->context, name, err);
	if (ending == ENDING_DISCARD)
		return discard_session(launch->context, name, err);
	if (ending == ENDING_ASK && can_ask(launch))
		return ask(launch, work, summary, err);
	say_kept(&launch->session, summary);
	return 0;
}

int launch_conclude(struct launch *launch, enum ending ending, int status, struct error *err)
{
	struct context *context = launch->context;
	struct session *session = &launch->session;
	AUTO(work) work = { 0 };
	bool idle, vanishes;
	int r = project_pin(&context->project, err) ?: session_reload(session, err);

	/* A hook, or someone who waited for it, may have dealt with it already. */
	if (r == -ENOENT) {
		error_release(err);
		return 0;
	}
	r = r ?: work_load(&work, session, context->settings, err);
	if (r < 0)
		return r;
	idle = work_is_empty(&work) && !history_is_pending(session) && !session->checkpoints.len;
	vanishes = idle && (launch->name ? ending == ENDING_DISCARD && launch->fresh
					 : ending != ENDING_KEEP);
	network_summarize(&launch->network, session, !vanishes && ending != ENDING_DISCARD);
	if (vanishes)
		return launch_purge(launch, err);
	if (idle && ending != ENDING_DISCARD) {
		if (!launch->name)
			say("kept '%s', which changed nothing", session->name);
		return 0;
	}
	if (ending == ENDING_COMMIT && status != 0) {
		say("not committing: the command's status was %d", status);
		ending = ENDING_KEEP;
	}
	return decide(launch, &work, ending, err);
}
