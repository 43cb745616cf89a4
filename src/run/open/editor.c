#include "session/run/editor.h"

#include "run/open/mirror.h"
#include "session/sandbox/job.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* The least and the most time between two looks at the session's files, in milliseconds. */
#define UPDATE_INTERVAL 100
#define LONGEST_INTERVAL 5000

static const char notice[] =
	"The session's files are at this path only for the editor that 'session open' starts.\n"
	"That editor has handed the path to an instance that was running already.\n"
	"Close that instance first, or give the new one a profile of its own, as in\n"
	"  session open NAME -- code --user-data-dir ~/.config/Code-session\n";

struct editor {
	struct session session;
	struct filter filter;
	struct mirror mirror;
	char *place; /* the directory on the host at which the editor sees the session's files */
	pid_t pid;
	int status;
};

static void editor_release(struct editor *editor)
{
	mirror_release(&editor->mirror);
	filter_release(&editor->filter);
	session_release(&editor->session);
	free(editor->place);
}

static int make_place(struct editor *editor, struct error *err)
{
	AUTO_FREE char *parent = session_path(&editor->session, "open");
	AUTO_FD int dir = -1;
	int r;

	editor->place = path_join(parent, path_name(editor->session.project->path));
	r = dir = open_or_make_dir(AT_FDCWD, editor->place);
	/* Read-only, so that nothing is saved there by mistake. */
	if (r >= 0 && faccessat(dir, "README", F_OK, 0) < 0) {
		r = replace_file(dir, "README", notice, strlen(notice), VOLATILE);
		if (r == 0)
			r = or_errno(fchmod(dir, S_IRUSR | S_IXUSR));
	}
	return r < 0 ? fail(err, -r, "cannot make '%s'", quote(editor->place)) : 0;
}

static int start(struct editor *editor, const struct strings *command, struct error *err)
{
	AUTO(strings) argv = { 0 };
	int r = host_view_enter(&editor->mirror.host_view);

	if (r < 0)
		return fail(err, -r, "cannot start the editor");
	strings_extend(&argv, command);
	strings_add(&argv, editor->place);
	setenv("PWD", editor->place, 1);
	setenv("SESSION_NAME", editor->session.name, 1);
	/* If we are killed, the editor keeps the lock, so its mirror is not cleared away under it.
	 */
	fcntl(editor->mirror.record, F_SETFD, 0);
	editor->pid = process_start(
		&PROCESS(.argv = (const char *const *)argv.at, .cwd = editor->place), err);
	r = host_view_leave(&editor->mirror.host_view);
	if (editor->pid < 0) {
		err->status = editor->pid == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		return editor->pid;
	}
	return r < 0 ? fail(err, -r, "cannot leave the editor's mount namespace") : 0;
}

/* Whether any process is left. A graphical editor's first one often returns at once. */
static bool reap(struct editor *editor)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != editor->pid)
			continue;
		editor->status = shell_status(status);
		editor->pid = 0;
	}
	return pid == 0;
}

/* Ends the editor as closing its terminal would, and keeps what it leaves from writing. */
static void disconnect(struct editor *editor)
{
	if (editor->pid) {
		kill(editor->pid, SIGHUP);
		editor->status = 128 + SIGHUP;
	}
	while (host_view_seal(&editor->mirror.host_view) == -EBUSY)
		poll(NULL, 0, UPDATE_INTERVAL);
}

/* A save is copied at once. The agent's files are looked at less often if that takes long. */
static int supervise(struct editor *editor, int signals)
{
	struct pollfd events[] = { { signals, POLLIN, 0 }, { editor->mirror.saved, POLLIN, 0 } };
	struct signalfd_siginfo info;

	while (reap(editor)) {
		/* The saves wait in the mirror, and the last update reports a lasting failure. */
		AUTO(error) passing = { 0 };
		int64_t began = clock_now(CLOCK_THREAD_CPUTIME_ID);
		bool is_gone =
			mirror_update(&editor->mirror, &passing) < 0 && editor->mirror.orphaned;
		int64_t cost = (clock_now(CLOCK_THREAD_CPUTIME_ID) - began) / 1000000;

		if (is_gone) {
			say("'%s' is gone, and the editor can no longer save to it",
			    editor->session.name);
			disconnect(editor);
			return editor->status;
		}
		poll(events, ARRAY_SIZE(events),
		     (int)MIN(UPDATE_INTERVAL + 10 * cost, LONGEST_INTERVAL));
		while (read(signals, &info, sizeof(info)) > 0)
			if ((info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP) && editor->pid)
				kill(editor->pid, info.ssi_signo);
	}
	return editor->status;
}

/* In a project such as "~/.config/nvim", every file is one that the editor would run. */
static int refuse_held_project(const struct editor *editor, struct error *err)
{
	struct verdict verdict = policy_judge(editor->filter.policy, "", true);

	if (verdict.class != PATH_HELD)
		return 0;
	refuse(err, EPERM,
	       "an editor would run what the agent wrote: the whole project is held, since %s",
	       verdict.reason);
	return hint(err, "'session exec %s vi' starts one inside the sandbox",
		    editor->session.name);
}

static int prepare(struct editor *editor, struct workspace *workspace, const char *name,
		   struct error *err)
{
	struct session *session = &editor->session;
	int r;

	r = workspace_locked_session(workspace, name, session, err);
	if (r < 0)
		return r;
	if (!session_tree(session, "project"))
		return refuse(err, EINVAL, "'%s' works on the real project: open that",
			      session->name);
	r = filter_open(&editor->filter, workspace, session, err);
	if (r < 0)
		return r;
	r = refuse_held_project(editor, err);
	if (r < 0)
		return r;
	r = make_place(editor, err);
	if (r < 0)
		return r;
	r = mirror_create(&editor->mirror, err);
	project_unlock(&workspace->project);
	return r;
}

static int mirror_and_edit(struct editor *editor, const struct strings *command, struct error *err)
{
	static const int numbers[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	AUTO_FD int signals = -1;
	sigset_t caught;
	int r;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&caught, numbers[i]);
	signals = signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
	if (signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return fail(err, errno, "cannot start the editor");
	r = mirror_mount(&editor->mirror, editor->place, err);
	if (r < 0)
		return r;
	sigprocmask(SIG_BLOCK, &caught, NULL);
	r = start(editor, command, err);
	if (r < 0)
		return r;
	return supervise(editor, signals);
}

/* Returns the status to exit with. */
static int edit(struct editor *editor, const struct strings *command, struct error *err)
{
	int r, status = mirror_and_edit(editor, command, err);

	if (status < 0) {
		say_error(err);
		return (int)err->status;
	}
	r = mirror_finish(&editor->mirror, err);
	if (r == 0)
		return status;
	say_error(err);
	return (int)err->status;
}

int editor_run(struct workspace *workspace, const char *name, const struct strings *command,
	       struct error *err)
{
	AUTO(editor) editor = { .mirror = MIRROR_INIT(&editor.session, &editor.filter) };
	pid_t child;
	int r;

	signal(SIGCHLD, SIG_DFL);
	r = prepare(&editor, workspace, name, err);
	if (r < 0)
		return r;
	/* There is no way back from a user namespace. */
	child = fork();
	if (child < 0)
		return fail(err, errno, "cannot start the editor");
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		_exit(edit(&editor, command, err));
	}
	/* The terminal's keys are for the editor. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	return process_wait(child);
}
