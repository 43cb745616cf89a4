#include "session/ops/workspace.h"

#include "session/git/repository.h"
#include "session/journal/journal.h"
#include "session/ops/merge-test.h"
#include "session/store/trash.h"
#include "session/util/environment.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* A session there would see every secret that the user has. */
static bool holds_home(const char *dir)
{
	AUTO_FREE char *home = home_directory() ? realpath(home_directory(), NULL) : NULL;

	return path_within(home ?: "/", dir);
}

static int hint_at_gone_project(struct error *err)
{
	AUTO(buffer) dir = { 0 };

	if (!getenv("PWD"))
		return error_result(err);
	buffer_add_shell_word(&dir, getenv("PWD"));
	return hint(err, "'session -C %s list' reaches the sessions of a project that is gone",
		    dir.data);
}

int workspace_find(struct workspace *workspace, struct error *err)
{
	int r = 0;

	if (workspace->settings)
		return 0;
	if (!workspace->cwd && !(workspace->cwd = getcwd(NULL, 0))) {
		fail(err, errno, "cannot find the current directory");
		return hint_at_gone_project(err);
	}
	if (!workspace->gone)
		r = repository_find(&workspace->repository, workspace->cwd, err);
	if (r < 0)
		return r;
	/* A repository of dotfiles does not make one project of everything below it. */
	if (workspace->repository && holds_home(workspace->repository->work_tree))
		repository_free(take(&workspace->repository));
	workspace->root =
		xstrdup(workspace->repository ? workspace->repository->work_tree : workspace->cwd);
	if (!holds_home(workspace->root))
		environment_exclude(workspace->root);
	return settings_load(&workspace->settings, workspace->root, err);
}

int workspace_store(struct workspace *workspace, struct error *err)
{
	return workspace->store.path ? 0 : store_open(&workspace->store, err);
}

int workspace_check_root(const struct workspace *workspace, const char *store, struct error *err)
{
	const char *root = workspace->root;

	if (holds_home(root)) {
		refuse(err, EINVAL, "'%s' is too much to be a project", quote(root));
		return hint(err, "change to the project's directory, or use 'session -C DIR'");
	}
	if (path_within(store, root) || path_within(root, store)) {
		refuse(err, EINVAL, "the project '%s' and the store '%s' lie one inside the other",
		       quote(root), quote(store));
		return hint(err, "set XDG_STATE_HOME to a directory outside the project");
	}

	return 0;
}

void say_set_aside(const struct strings *kept)
{
	list_each (path, kept)
		say("a file that you changed meanwhile stays as it is; what it replaced is '%s'",
		    quote(*path));
}

int project_lock_and_recover(struct project *project, struct error *err)
{
	AUTO(recovery) recovery = { 0 };
	int r;

	if (project->locked)
		return 0;
	r = project_lock(project, err);
	if (r < 0)
		return r;
	r = journal_recover(project, &recovery, err);
	if (r >= 0 && recovery.needed)
		say("%s an interrupted %s%s%s%s", recovery.finished ? "finished" : "rolled back",
		    action_name(recovery.action), recovery.session ? " of '" : "",
		    recovery.session ?: "", recovery.session ? "'" : "");
	say_set_aside(&recovery.kept);
	return r;
}

int workspace_open(struct workspace *workspace, struct error *err)
{
	AUTO(strings) known = { 0 };
	int r;

	if (workspace->project.path)
		return 0;
	r = workspace_find(workspace, err);
	if (r < 0)
		return r;
	r = workspace_store(workspace, err);
	if (r < 0)
		return r;
	r = workspace_check_root(workspace, workspace->store.path, err);
	if (r < 0)
		return r;
	if (workspace->gone && (store_projects(&workspace->store, &known, err) < 0 ||
				!strings_contain(&known, workspace->root)))
		return fail(err, ENOENT, "cannot change to '%s'", quote(workspace->root));
	r = project_open(&workspace->project, &workspace->store, workspace->root, err);
	if (r < 0)
		return r;
	merge_test_remove_abandoned(&workspace->project);
	if (!journal_exists(&workspace->project))
		return 0;
	r = project_lock_and_recover(&workspace->project, err);
	project_unlock(&workspace->project);
	return r;
}

int workspace_lock(struct workspace *workspace, struct error *err)
{
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	r = project_lock_and_recover(&workspace->project, err);
	if (r < 0)
		return r;
	workspace->wrote = true;
	return 0;
}

/* A session on a folder of repositories belongs to the folder, and not to a repository in it. */
static void hint_at_project_above(const struct workspace *workspace, const char *name,
				  struct error *err)
{
	AUTO(error) unreadable = { 0 };
	AUTO(strings) paths = { 0 };

	store_projects(&workspace->store, &paths, &unreadable);
	list_each (path, &paths) {
		AUTO(project) above = { 0 };
		AUTO(strings) names = { 0 };
		AUTO(buffer) dir = { 0 };

		if (streq(*path, workspace->root) || !path_within(workspace->root, *path) ||
		    project_open(&above, &workspace->store, *path, &unreadable) < 0 ||
		    session_names(&above, &names, &unreadable) < 0)
			continue;
		buffer_add_shell_word(&dir, *path);
		if (name && strings_contain(&names, name))
			hint(err,
			     "it belongs to a folder above; 'session -C %s status %s' reaches it",
			     dir.data, name);
		else if (!name && names.len)
			hint(err, "a folder above has sessions; 'session -C %s list' shows them",
			     dir.data);
	}
}

int workspace_hint_missing(const struct workspace *workspace, const char *name, struct error *err)
{
	const struct trash_entry *listed;
	AUTO(error) unreadable = { 0 };
	AUTO(trash) trash = { 0 };

	if (error_result(err) != -ENOENT || (name && session_exists(&workspace->project, name)))
		return error_result(err);
	trash_list(&trash, &workspace->project, &unreadable);
	listed = name ? trash_find(&trash, name) : NULL;
	/* Of the entries that hold a session, only that of a commit has a record. */
	if (listed)
		return hint(err, "it was %s; 'session undo %s' reverses that, and brings it back",
			    trash_has(&trash, listed, ENTRY_RECORD) ? "committed" : "discarded",
			    name);
	hint_at_project_above(workspace, name, err);
	return error_result(err);
}

int workspace_session(struct workspace *workspace, const char *name, struct session *session,
		      struct error *err)
{
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	if (session_open(session, &workspace->project, name, err) < 0)
		return workspace_hint_missing(workspace, name, err);
	return 0;
}

int workspace_locked_session(struct workspace *workspace, const char *name, struct session *session,
			     struct error *err)
{
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	return workspace_session(workspace, name, session, err);
}

/* A path may be given as the shell knows it, through a symlink to the project or the home. */
static char *through_symlinks(const struct workspace *workspace, const char *path)
{
	AUTO_FREE char *home = home_directory() ? realpath(home_directory(), NULL) : NULL;
	const char *in_home = home ? path_within(path, home_directory()) : NULL;

	for (const char *end = path; *end;) {
		AUTO_FREE char *start = NULL;
		AUTO_FREE char *real = NULL;

		end = strchrnul(end + 1, '/');
		start = xstrndup(path, end - path);
		real = realpath(start, NULL);
		if (real && path_within(real, workspace->root))
			return format("%s%s", real, end);
	}
	return in_home ? path_join(home, in_home) : xstrdup(path);
}

void workspace_paths(const struct workspace *workspace, const struct strings *given,
		     struct strings *paths)
{
	list_each (text, given) {
		const char *in_home = home_directory() ? skip_prefix(*text, "~/") : NULL;
		AUTO_FREE char *path = path_normalize(in_home ? home_directory() : workspace->cwd,
						      in_home ?: *text);

		strings_adopt(paths, path_within(path, workspace->root)
					     ? take(&path)
					     : through_symlinks(workspace, path));
	}
	strings_sort(paths);
}

int workspace_hook(struct workspace *workspace, const struct hook_event *event, struct error *err)
{

	int r;

	project_unlock(&workspace->project);
	r = hooks_run(workspace->settings, event, err);
	if (r >= 0 || event->hook == HOOK_PRE_COMMIT || event->hook == HOOK_PRE_RUN)
		return r;
	say_error(err);
	error_release(err);
	return 0;
}

struct trash_limits workspace_trash_limits(const struct workspace *workspace)
{
	return (struct trash_limits){ workspace->settings->trash_size,
				      workspace->settings->trash_age };
}

void workspace_release(struct workspace *workspace)
{
	project_release(&workspace->project);
	store_release(&workspace->store);
	settings_free(workspace->settings);
	repository_free(workspace->repository);
	free(workspace->root);
	free(workspace->cwd);
}
