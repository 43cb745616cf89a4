#include "cli/queue.h"

#include "cli/view/pathspec.h"
#include "session/run/resume.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>

/* In the session's directory: the output of a failed test, and what the agent is to be told. */
#define TEST_LOG "test.log"
#define FAILURE_FILE "failure"

/* How much of the output's end the user and the agent get. */
#define LINES_FOR_USER 20
#define LINES_FOR_AGENT 200
#define TAIL_SIZE (16 << 10)

int read_test_options(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *command = arg_value(args, "test");
	int r = arg_exclusive(args, (const char *[]){ "test", "no-test", NULL }, err);

	if (r < 0)
		return r;
	if (command && !command[strspn(command, " \t\n")])
		return misuse(err, "--test needs a command");
	r = workspace_find(workspace, err);
	if (r < 0)
		return r;
	if (arg_given(args, "no-test"))
		free(take(&workspace->settings->test));
	return command ? settings_set(workspace->settings, "test", command, workspace->cwd, err)
		       : 0;
}

int withdraw_failure(const struct session *session, struct error *err)
{
	AUTO(buffer) failure = { 0 }, prompt = { 0 };
	AUTO_FREE char *rest = NULL;
	const char *start, *end;
	int r;

	if (read_file(session->dir, FAILURE_FILE, PROMPT_MAX, &failure) < 0)
		return 0;
	unlinkat(session->dir, FAILURE_FILE, 0);
	r = resume_read_prompt(session, &prompt, err);
	if (r < 0)
		return r;
	start = strstr(buffer_text(&prompt), buffer_text(&failure));
	if (!start)
		return 0;
	end = start + failure.len;
	rest = format("%.*s%s", (int)(start - buffer_text(&prompt)), buffer_text(&prompt),
		      end + strspn(end, "\n"));
	resume_clear_prompt(session);
	return *rest ? resume_store_prompt(session, rest, err) : 0;
}

static int store_failure(struct workspace *workspace, const struct session *session,
			 const char *failure, struct error *err)
{
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	r = replace_file(session->dir, FAILURE_FILE, failure, strlen(failure), VOLATILE);
	if (r < 0)
		return fail(err, -r, "cannot store the next prompt of '%s'", session->name);
	return resume_store_prompt(session, failure, err);
}

/* Adds the hint to `err`. Returns false if the session has no agent that could be resumed now. */
static bool hand_to_agent(struct workspace *workspace, const struct session *session,
			  const char *failure, struct error *err)
{
	AUTO(error) unstored = { 0 };

	if (session_is_running(session) || !resume_takes_prompt(session, workspace->settings))
		return false;
	if (store_failure(workspace, session, failure, &unstored) < 0) {
		say_error(&unstored);
		return false;
	}
	hint(err, "'session resume --sync %s' hands that to its agent", session->name);
	return true;
}

static volatile sig_atomic_t test_process, interruption;

/* The test ends first, so that its session can be removed. */
static void interrupt_test(int number)
{
	interruption = number;
	if (test_process > 0)
		kill(test_process, SIGTERM);
}

/*
 * A new program, since this one may hold an agent's keys, and its sandbox would get a copy. Unlike
 * one of process_start(), it dies with us.
 */
static pid_t start_test(const struct merge_test *test, int log, struct error *err)
{
	const struct workspace *workspace = test->workspace;
	AUTO_FD int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *program = own_program();
	const char *argv[] = { program,	  "-C", workspace->root,	   "exec", test->name, "--",
			       "/bin/sh", "-c", workspace->settings->test, NULL };
	pid_t parent = getpid(), pid;
	sigset_t mask, all;

	if (null < 0 || !program)
		return fail(err, errno, "cannot start the test");
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &mask);
	pid = or_errno(fork());
	if (pid != 0) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		return pid < 0 ? fail(err, -pid, "cannot start the test") : pid;
	}
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &all, NULL);
	restore_file_limit();
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
	    dup2(null, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
	    dup2(log, STDERR_FILENO) >= 0)
		execv(program, (char **)argv);
	_exit(EXIT_FAILED);
}

static int execute(const struct merge_test *test, int log, struct error *err)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = interrupt_test };
	struct sigaction saved[ARRAY_SIZE(signals)];
	int r;

	signal(SIGCHLD, SIG_DFL);
	interruption = 0;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		sigaction(signals[i], NULL, &saved[i]);
		if (saved[i].sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
	r = test_process = start_test(test, log, err);
	if (r > 0 && interruption)
		kill(r, SIGTERM);
	if (r > 0 && (r = process_wait(r)) < 0)
		r = fail(err, -r, "cannot wait for the test");
	test_process = 0;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &saved[i], NULL);
	return r;
}

/* Appends the last lines of the log, each after a newline and an indent, with controls escaped. */
static void add_tail(struct buffer *out, int log, size_t lines)
{
	char text[TAIL_SIZE];
	off_t size = lseek(log, 0, SEEK_END);
	ssize_t len = pread(log, text, sizeof(text), MAX(size - TAIL_SIZE, 0));
	const char *end = text + MAX(len, 0), *line;

	end -= end > text && end[-1] == '\n';
	for (line = end; line > text && (line[-1] != '\n' || --lines);)
		line--;
	while (line < end) {
		const char *newline = memchr(line, '\n', end - line) ?: end;

		buffer_add_text(out, "\n  ");
		buffer_add_visible(out, line, newline - line);
		line = newline + (newline < end);
	}
}

static int report_failure(struct workspace *workspace, const struct session *session, int status,
			  int log, struct error *err)
{
	const char *command = workspace->settings->test;
	AUTO_FREE char *path = session_path(session, TEST_LOG);
	AUTO(buffer) tail = { 0 }, failure = { 0 };

	add_tail(&tail, log, LINES_FOR_USER);
	stop(err, "the test failed with status %d on the merged result; its output is in %s%s",
	     status, quote(path), buffer_text(&tail));
	buffer_format(
		&failure,
		"Your work could not be committed. Merged with the project's latest changes, "
		"it fails this command with status %d: %s\nOf the files that git ignores, the test "
		"gets only your packages, and only if you have declared them in a file such as "
		"package.json. Make it pass. The output ended with:",
		status, command);
	add_tail(&failure, log, LINES_FOR_AGENT);
	if (!hand_to_agent(workspace, session, failure.data, err) && !session_is_running(session))
		hint(err, "'session sync %s' gives it the merged result to mend", session->name);
	return wrap(err, "cannot commit '%s'", session->name);
}

int run_merge_test(struct merge_test *test, const struct session *session, struct error *err)
{
	struct workspace *workspace = test->workspace;
	AUTO(error) unremoved = { 0 };
	AUTO_FD int log = -1;
	int status;

	error_release(err);
	if (test->runs)
		say("'%s' changed during the test, so it runs again", quote(test->moved));
	else
		say("testing '%s' on the merged result%s: %s", session->name,
		    test->has_packages ? ", with its packages" : "", workspace->settings->test);
	unlinkat(session->dir, TEST_LOG, 0);
	log = openat(session->dir, TEST_LOG, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	status = log < 0 ? fail(err, errno, "cannot create the log of the test") : 0;
	project_unlock(&workspace->project);
	if (status == 0)
		status = execute(test, log, err);
	if (merge_test_end(test, status == 0, &unremoved) < 0)
		say_error(&unremoved);
	if (interruption)
		raise(interruption);
	if (status > 0)
		return report_failure(workspace, session, status, log, err);
	unlinkat(session->dir, TEST_LOG, 0);
	return status;
}

static void hand_conflict_to_agent(struct workspace *workspace, const char *name, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(error) gone = { 0 };
	AUTO_FREE char *failure =
		format("Your work conflicts with the project's latest changes:\n%s\nOnce this "
		       "session is synced, its files have both sides, between conflict markers or "
		       "in a copy named *" ASIDE_SUFFIX ". Resolve the conflicts, and keep what "
		       "both sides meant to do.",
		       err->message);

	if (workspace_session(workspace, name, &session, &gone) == 0)
		hand_to_agent(workspace, &session, failure, err);
}

static int check_names(struct workspace *workspace, const struct strings *names, struct error *err)
{
	AUTO(strings) seen = { 0 };

	list_each (name, names) {
		AUTO(session) session = { 0 };
		int r = workspace_session(workspace, *name, &session, err);

		if (r < 0)
			return blame_path(*name, err);
		if (strings_contain(&seen, *name))
			return misuse(err, "'%s' is named twice", *name);
		strings_add(&seen, *name);
	}
	return 0;
}

int commit_in_turn(struct workspace *workspace, const struct arguments *args,
		   commit_function *commit_one, struct error *err)
{
	const struct strings *names = &args->names;
	bool hands_over =
		(names->len > 1 || workspace->settings->test) && !arg_given(args, "dry-run");
	AUTO(buffer) skipped = { 0 };
	int r = names->len > 1 ? check_names(workspace, names, err) : 0;

	if (r < 0)
		return r;
	for (size_t i = 0; i < (names->len ?: 1); i++) {
		r = commit_one(workspace, args, arg_name(args, i), err);
		if (r == -ERROR_CONFLICT && hands_over)
			hand_conflict_to_agent(workspace, arg_name(args, i), err);
		project_unlock(&workspace->project);
		if (r >= 0)
			continue;
		if (names->len <= 1 || err->status != EXIT_STOPPED)
			return error_result(err);
		say_error(err);
		error_release(err);
		buffer_format(&skipped, "%s'%s'", skipped.len ? ", " : "", names->at[i]);
	}
	if (skipped.len)
		say("skipped %s", skipped.data);
	return skipped.len ? EXIT_STOPPED : 0;
}
