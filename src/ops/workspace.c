#include "session/ops/workspace.h"

#include "session/cli/message.h"
#include "session/config/hooks.h"
#include "session/git/repository.h"
#include "session/journal/journal.h"
#include "session/util/environment.h"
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

int context_find(struct context *context, struct error *err)
{
	int r = 0;

	if (context->settings)
		return 0;
	if (!context->cwd && !(context->cwd = getcwd(NULL, 0))) {
		fail(err, errno, "cannot find the current directory");
		return hint_at_gone_project(err);
	}
	if (!context->gone)
		r = repository_find(&context->repository, context->cwd, err);
	if (r < 0)
		return r;
	/* A repository of dotfiles does not make one project of everything below it. */
	if (context->repository && holds_home(context->repository->work_tree))
		repository_free(take(&context->repository));
	context->root =
		xstrdup(context->repository ? context->repository->work_tree : context->cwd);
	if (!holds_home(context->root))
		environment_exclude(context->root);
	return settings_load(&context->settings, context->root, err);
}

int context_store(struct context *context, struct error *err)
{
	return context->store.path ? 0 : store_open(&context->store, err);
}

static int check_root(const struct context *context, struct error *err)
{
	const char *root = context->root, *store = context->store.path;
	AUTO(strings) known = { 0 };

	if (holds_home(root)) {
		refuse(err, EINVAL, "'%s' is too much to be a project", quote(root));
		return hint(err, "change to the project's directory, or use 'session -C DIR'");
	}
	if (path_within(store, root) || path_within(root, store)) {
		refuse(err, EINVAL, "the project '%s' and the store '%s' lie one inside the other",
		       quote(root), quote(store));
		return hint(err, "set XDG_STATE_HOME to a directory outside the project");
	}
	if (context->gone &&
	    (store_projects(&context->store, &known, err) < 0 || !strings_contain(&known, root)))
		return fail(err, ENOENT, "cannot change to '%s'", quote(root));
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
	r = project_lock(project, err) ?: journal_recover(project, &recovery, err);
	if (r >= 0 && recovery.needed)
		say("%s an interrupted %s%s%s%s", recovery.finished ? "finished" : "rolled back",
		    action_name(recovery.action), recovery.session ? " of '" : "",
		    recovery.session ?: "", recovery.session ? "'" : "");
	say_set_aside(&recovery.kept);
	return r;
}

int context_open(struct context *context, struct error *err)
{
	int r;

	if (context->project.path)
		return 0;
	r = context_find(context, err) ?: context_store(context, err) ?: check_root(context, err) ?:
	    project_open(&context->project, &context->store, context->root, err);
	if (r < 0 || !journal_exists(&context->project))
		return r;
	r = project_lock_and_recover(&context->project, err);
	project_unlock(&context->project);
	return r;
}

int context_lock(struct context *context, struct error *err)
{
	int r = context_open(context, err) ?: project_lock_and_recover(&context->project, err);

	context->wrote |= r >= 0;
	return r;
}

int context_session(struct context *context, const char *name, struct session *session,
		    struct error *err)
{
	return context_open(context, err) ?: session_open(session, &context->project, name, err);
}

int context_locked_session(struct context *context, const char *name, struct session *session,
			   struct error *err)
{
	return context_lock(context, err) ?: session_open(session, &context->project, name, err);
}

/* A path may be given as the shell knows it, through a symlink to the project or the home. */
static char *through_symlinks(const struct context *context, const char *path)
{
	AUTO_FREE char *home = home_directory() ? realpath(home_directory(), NULL) : NULL;
	const char *in_home = home ? path_within(path, home_directory()) : NULL;

	for (const char *end = path; *end;) {
		AUTO_FREE char *start = NULL;
		AUTO_FREE char *real = NULL;

		end = strchrnul(end + 1, '/');
		start = xstrndup(path, end - path);
		real = realpath(start, NULL);
		if (real && path_within(real, context->root))
			return format("%s%s", real, end);
	}
	return in_home ? path_join(home, in_home) : xstrdup(path);
}

void context_paths(const struct context *context, const struct strings *given,
		   struct strings *paths)
{
	list_each (text, given) {
		const char *in_home = home_directory() ? skip_prefix(*text, "~/") : NULL;
		AUTO_FREE char *path =
			path_normalize(in_home ? home_directory() : context->cwd, in_home ?: *text);

		strings_adopt(paths, path_within(path, context->root)
					     ? take(&path)
					     : through_symlinks(context, path));
	}
	strings_sort(paths);
}

int context_hook(struct context *context, enum hook hook, const char *session, struct error *err)
{
	const struct hook_event event = { .hook = hook, .session = session };
	int r;

	project_unlock(&context->project);
	r = hooks_run(context->settings, &event, err);
	if (r >= 0 || hook == HOOK_PRE_COMMIT)
		return r;
	say_error(err);
	error_release(err);
	return 0;
}

struct trash_limits context_trash_limits(const struct context *context)
{
	return (struct trash_limits){ context->settings->trash_size, context->settings->trash_age };
}

void context_release(struct context *context)
{
	project_release(&context->project);
	store_release(&context->store);
	settings_free(context->settings);
	repository_free(context->repository);
	free(context->root);
	free(context->cwd);
}
