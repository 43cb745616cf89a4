#include "session/run/editor.h"

#include "run/held-scan.h"
#include "session/git/freeze.h"
#include "session/git/queries.h"
#include "session/merge/classify.h"
#include "session/sandbox/host-view.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* The least time between two scans for new held paths, in milliseconds. */
#define SCAN_INTERVAL 100

static const char notice[] =
	"The session's files are at this path only for the editor that 'session open' starts.\n"
	"That editor has handed the path to an instance that was running already.\n"
	"Close that instance first, or give the new one a profile of its own, as in\n"
	"  session open NAME -- code --user-data-dir ~/.config/Code-session\n";

struct editor {
	struct run *run;
	const struct tree *tree;
	char *place; /* the directory on the host at which the editor sees the session's files */
	struct policy *policy;
	struct view own;
	struct host_view host_view;
	pid_t pid;
	int status;
};

static int make_place(struct editor *editor, struct error *err)
{
	AUTO_FREE char *parent = session_path(&editor->run->session, "open");
	AUTO_FD int dir = -1;
	int r;

	editor->place = path_join(parent, path_name(editor->tree->path));
	r = dir = open_or_make_dir(AT_FDCWD, editor->place);
	/* Read-only, so that nothing is saved there by mistake. */
	if (r >= 0 && faccessat(dir, "README", F_OK, 0) < 0) {
		r = replace_file(dir, "README", notice, strlen(notice), VOLATILE);
		if (r == 0)
			r = or_errno(fchmod(dir, S_IRUSR | S_IXUSR));
	}
	return r < 0 ? fail(err, -r, "cannot make '%s'", quote(editor->place)) : 0;
}

/* The editor's git gets the frozen directory: the agent's could make it run anything. */
static void add_frozen_git(struct mounts *mounts, const struct session *session)
{
	const struct tree *git = session_tree(session, "git");
	AUTO(mounts) needed = { 0 };

	mounts_add_git(&needed, session);
	list_each (mount, &needed) {
		struct mount *view;

		if (!git || !streq(mount->target, FROZEN_GIT_PATH))
			continue;
		view = mounts_add(mounts, MOUNT_VIEW, git->path, mount->source, mount->reason);
		strings_extend(&view->layers, &mount->layers);
	}
}

static int begin_host_view(struct editor *editor, struct error *err)
{
	struct session *session = &editor->run->session;
	AUTO_FREE char *base = session_path(session, "open.base");
	AUTO(mounts) mounts = { 0 };

	mounts_add_view(&mounts, session->project, &editor->tree->base, "", base, "the base");
	add_frozen_git(&mounts, session);
	return host_view_begin(
		&editor->host_view, editor->run->channel,
		&(struct host_view_plan){ editor->tree->path, editor->place, &mounts, base }, err);
}

static int cover_held(struct editor *editor, struct view view, struct error *err)
{
	AUTO(held) found = { 0 };
	int walked = held_in_project(&found, &view, editor->policy, err);

	/* What a failed scan has found is covered all the same. */
	list_each (path, &found.paths) {
		int r = host_view_cover(&editor->host_view, *path, err);

		if (r < 0)
			return r;
	}
	return walked;
}

static int start(struct editor *editor, const struct strings *command, struct error *err)
{
	AUTO(strings) argv = { 0 };

	strings_extend(&argv, command);
	strings_add(&argv, editor->place);
	setenv("PWD", editor->place, 1);
	setenv("SESSION_NAME", editor->run->session.name, 1);
	editor->pid = process_start(
		&PROCESS(.argv = (const char *const *)argv.at, .cwd = editor->place), err);
	if (editor->pid < 0)
		err->status = editor->pid == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return editor->pid < 0 ? editor->pid : 0;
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
	while (host_view_seal(&editor->host_view) == -EBUSY)
		poll(NULL, 0, SCAN_INTERVAL);
}

static int supervise(struct editor *editor, int signals, int changes, struct error *err)
{
	struct pollfd events[] = { { editor->run->channel, POLLIN, 0 },
				   { signals, POLLIN, 0 },
				   { changes, POLLIN, 0 } };
	struct view upper = { .at = editor->own.at, .len = 1 };
	struct signalfd_siginfo info;
	char discarded[4096];

	while (reap(editor)) {
		int64_t began = clock_now(CLOCK_MONOTONIC);
		int r = cover_held(editor, upper, err);

		/* The agent can remove a directory under the walk; the next one then succeeds. */
		if (r < 0 && !tree_absent(r)) {
			disconnect(editor);
			return wrap(err, "cannot keep held paths from the editor");
		}
		error_release(err);
		poll(events, ARRAY_SIZE(events),
		     SCAN_INTERVAL + 20 * (clock_now(CLOCK_MONOTONIC) - began) / 1000000);
		while (read(changes, discarded, sizeof(discarded)) > 0)
			continue;
		while (read(signals, &info, sizeof(info)) > 0)
			if ((info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP) && editor->pid)
				kill(editor->pid, info.ssi_signo);
		if (events[0].revents) {
			say("'%s' is stopping, and the editor can no longer save to it",
			    editor->run->session.name);
			disconnect(editor);
			break;
		}
	}
	return editor->status;
}

/* In a project such as "~/.config/nvim", every file is one that the editor would run. */
static int refuse_held_project(const struct editor *editor, struct error *err)
{
	struct verdict verdict = policy_judge(editor->policy, "", true);

	if (verdict.class != PATH_HELD)
		return 0;
	refuse(err, EPERM,
	       "an editor would run what the agent wrote: the whole project is held, since %s",
	       verdict.reason);
	return hint(err, "'session exec %s vi' starts one inside the sandbox",
		    editor->run->session.name);
}

static int run_in_host_view(struct editor *editor, const struct strings *command,
			    const sigset_t *caught, struct error *err)
{
	struct session *session = &editor->run->session;
	struct git_queries *git = NULL;
	int signals = signalfd(-1, caught, SFD_NONBLOCK | SFD_CLOEXEC);
	int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	int r;

	if (signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return fail(err, errno, "cannot start the editor");
	named_refresh();
	r = git_queries_open(&git, session, err);
	if (r < 0)
		return r;
	r = project_policy(&editor->policy, git, editor->run->workspace->settings, err);
	if (r < 0)
		return r;
	r = refuse_held_project(editor, err);
	if (r < 0)
		return r;
	r = stack_view(session->project, &editor->tree->own, &editor->own, err);
	if (r < 0)
		return r;
	r = make_place(editor, err);
	if (r < 0)
		return r;
	r = begin_host_view(editor, err);
	if (r < 0)
		return r;
	inotify_add_watch(changes, editor->place, IN_CREATE | IN_MOVED_TO);
	r = cover_held(editor, editor->own, err);
	if (r < 0)
		return r;
	r = start(editor, command, err);
	if (r < 0)
		return r;
	return supervise(editor, signals, changes, err);
}

/* In a child, since there is no way back from the session's user namespace. */
int editor_run(struct run *run, const struct strings *command, struct error *err)
{
	static const int numbers[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	struct editor editor = { run, .tree = session_tree(&run->session, "project") };
	sigset_t caught;
	pid_t child;
	int r;

	if (!editor.tree)
		return refuse(err, EINVAL, "'%s' works on the real project: open that",
			      run->session.name);
	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&caught, numbers[i]);
	child = fork();
	if (child < 0)
		return fail(err, errno, "cannot start the editor");
	if (child > 0) {
		/* The terminal's keys are for the editor. */
		signal(SIGINT, SIG_IGN);
		signal(SIGQUIT, SIG_IGN);
		return process_wait(child);
	}
	sigprocmask(SIG_BLOCK, &caught, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	r = run_in_host_view(&editor, command, &caught, err);
	if (r < 0)
		say_error(err);
	_exit(r < 0 ? (int)err->status : r);
}
