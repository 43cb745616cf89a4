#include "cli/view/worktree.h"

#include "session/git/layout.h"
#include "session/ops/outside.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

char delta_letter(const struct delta *delta)
{
	if (!delta->old.mode)
		return 'A';
	if (!delta->new.mode)
		return 'D';
	return (delta->old.mode ^ delta->new.mode) & S_IFMT ? 'T' : 'M';
}

static bool is_named(const struct history_worktree *worktree, const struct delta *delta,
		     const char *root, const struct strings *paths)
{
	AUTO_FREE char *in_worktree = path_join(worktree->path, delta->path);
	AUTO_FREE char *in_project = path_join(root, delta->path);

	list_each (path, paths)
		if (path_within(in_worktree, *path) || path_within(in_project, *path))
			return true;
	return false;
}

void worktree_files_list(struct worktree_files *files, const struct history *history,
			 const char *root, const struct strings *paths)
{
	list_each (worktree, &history->worktrees) {
		AUTO_FREE char *dir = path_with_tilde(worktree->path);

		list_each (delta, &worktree->changes)
			if (!paths || !paths->len || is_named(worktree, delta, root, paths))
				*list_push(files) =
					(struct worktree_file){ worktree, delta,
								path_join(dir, delta->path),
								delta_letter(delta) };
	}
}

void worktree_files_release(struct worktree_files *files)
{
	list_each (file, files)
		free(file->path);
	free(files->at);
}

void say_worktrees_go(struct session *session, const struct settings *settings)
{
	AUTO(error) unreadable = { 0 };
	AUTO(strings) paths = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(history) history = { 0 };

	/* Most sessions have no worktree, and their discard should not wait for a changeset. */
	if (worktree_paths(session, &paths, &unreadable) < 0 || !paths.len ||
	    changeset_load(&changeset, session, settings, &unreadable) < 0 ||
	    history_read_worktrees(&history, &changeset, &unreadable) < 0)
		return;
	list_each (worktree, &history.worktrees)
		say("the work in the worktree '%s' (%zu changed file%s) goes with '%s'",
		    quote(worktree->path), worktree->changes.len, plural(worktree->changes.len),
		    session->name);
}
