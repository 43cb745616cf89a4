#include "cli/term/pager.h"

#include "session/config/references.h"
#include "session/util/notice.h"
#include "session/util/text.h"

#include <stdio.h>
#include <stdio_ext.h>

/* From the user's and the system's settings. A repository's may have been written by an agent. */
static char *git_setting(const char *key)
{
	const char *argv[] = { "git", "config", "--null", "--get", key, NULL };
	struct process git = PROCESS(.argv = argv, .cwd = "/");
	AUTO(buffer) value = { 0 };
	AUTO(error) err = { 0 };

	return process_run(&git, NULL, &value, NULL, &err) == 0 ? xstrdup(buffer_text(&value))
								: NULL;
}

/* Each choice is a variable, or a key of git's. None may run a file of the project. */
static char *first_choice(const char *const *choices, const char *fallback)
{
	const char *root = environment_excluded();

	for (; *choices; choices++) {
		const char *variable = getenv(*choices);
		AUTO_FREE char *command = variable ? xstrdup(variable) : NULL;

		if (strchr(*choices, '.'))
			command = git_setting(*choices);
		/* An empty pager means none, but an empty editor means nothing. */
		if (!command || (!*command && !fallback))
			continue;
		if (!root || !command_runs_project(command, root, root))
			return take(&command);
		say("passing over %s, which would run a file of the project", *choices);
	}
	return fallback ? xstrdup(fallback) : NULL;
}

static char *preferred_pager(void)
{
	static const char *const choices[] = { "SESSION_PAGER", "GIT_PAGER", "core.pager", "PAGER",
					       NULL };

	return first_choice(choices, "less");
}

char *named_editor(void)
{
	static const char *const choices[] = { "VISUAL", "EDITOR", NULL };

	return first_choice(choices, NULL);
}

char *preferred_editor(void)
{
	static const char *const choices[] = { "GIT_EDITOR", "core.editor", NULL };

	return first_choice(choices, NULL) ?: named_editor() ?: xstrdup("vi");
}

/* Ctrl-C is meant for the other program, and must not leave it alone with the terminal. */
static void yield_foreground(struct foreground *saved)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	sigaction(SIGINT, &ignore, &saved->interrupt);
	sigaction(SIGQUIT, &ignore, &saved->quit);
	sigaction(SIGPIPE, &ignore, &saved->pipe);
}

static void resume_foreground(const struct foreground *saved)
{
	sigaction(SIGINT, &saved->interrupt, NULL);
	sigaction(SIGQUIT, &saved->quit, NULL);
	sigaction(SIGPIPE, &saved->pipe, NULL);
}

/* A bare name is started without a shell, so that its absence shows before any output is lost. */
static pid_t spawn_pager(const char *command, int input, struct error *err)
{
	const char *shell[] = { "/bin/sh", "-c", command, NULL };
	bool needs_shell = strpbrk(command, "|&;<>()$`\\\"' \t\n*?[#~=%");

	setenv("LESS", "FRX", false);
	setenv("LV", "-c", false);
	return process_start(
		&PROCESS(.argv = needs_shell ? shell : shell + 2, .cwd = "/", .in = input), err);
}

static int redirect(int stream, int to)
{
	int saved = fcntl(stream, F_DUPFD_CLOEXEC, 3);

	if (saved >= 0)
		dup2(to, stream);
	return saved;
}

static void restore(int stream, int *saved)
{
	if (*saved >= 0)
		dup2(*saved, stream);
	close_fd(saved);
}

void pager_start(struct pager *pager)
{
	AUTO_FREE char *command = preferred_pager();
	AUTO(error) err = { 0 };
	int ends[2];
	pid_t pid;

	if (!*command || streq(command, "cat") || pipe2(ends, O_CLOEXEC) < 0)
		return;
	fflush(stdout);
	pid = spawn_pager(command, ends[0], &err);
	if (pid < 0) {
		say_error(&err);
	} else {
		pager->pid = pid;
		pager->terminal = redirect(STDOUT_FILENO, ends[1]);
		pager->errors = isatty(STDERR_FILENO) ? redirect(STDERR_FILENO, ends[1]) : -1;
		yield_foreground(&pager->foreground);
	}
	close(ends[0]);
	close(ends[1]);
}

void pager_end(struct pager *pager)
{
	fflush(stdout);
	__fpurge(stdout);
	clearerr(stdout);
	restore(STDOUT_FILENO, &pager->terminal);
	restore(STDERR_FILENO, &pager->errors);
	process_wait(take(&pager->pid));
	resume_foreground(&pager->foreground);
}

int run_users_command(const char *command, const struct strings *words, struct error *err)
{
	AUTO(strings) argv = { 0 };
	struct foreground saved;
	int r;

	strings_add(&argv, "/bin/sh");
	strings_add(&argv, "-c");
	strings_adopt(&argv, format("%s \"$@\"", command));
	strings_add(&argv, "sh");
	strings_extend(&argv, words);
	fflush(stdout);
	yield_foreground(&saved);
	r = process_start(&PROCESS(.argv = (const char *const *)argv.at), err);
	if (r >= 0) {
		r = process_wait(r);
		if (r < 0)
			r = fail(err, -r, "cannot wait for '%s'", command);
	}
	resume_foreground(&saved);
	return r;
}
