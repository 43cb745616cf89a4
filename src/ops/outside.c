#include "session/ops/outside.h"

#include "session/config/harmless.h"
#include "session/config/state.h"
#include "session/git/layout.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <limits.h>

/* NOTE_COPIES has sorted stamps, and this word if the home's first files are among them. */

#define HAS_DOTFILES "dotfiles"

struct search {
	const struct changeset *changeset;
	const struct strings *copies;
	const struct tree *home; /* or NULL */
	struct patterns harmless, harmless_in_git;
	struct profiles profiles; /* read when they are first needed, as are the worktrees */
	struct strings worktrees;
	bool knows_worktrees;

	/* Of the tree that is being read. */
	struct tree_changes *tree;
	struct state_policy *policy;
	struct error *err;
};

static void search_release(struct search *search)
{
	patterns_release(&search->harmless);
	patterns_release(&search->harmless_in_git);
	profiles_release(&search->profiles);
	strings_release(&search->worktrees);
}

/* Checkpoints and forks copy files with their times, so the inode and ctime are left out. */
void outside_stamp(struct strings *stamps, const char *path, const struct version *version)
{
	AUTO(strings) fields = { 0 };

	strings_adopt(&fields,
		      format("%" PRId64 " %" PRId64 " %s", version->size, version->mtime, path));
	strings_adopt(stamps, format("%" PRIx64, fingerprint_add(0, &fields)));
}

void outside_note_copies(struct session *session, const struct strings *stamps)
{
	AUTO(strings) all = { 0 };

	strings_extend(&all, session_note(session, NOTE_COPIES));
	strings_extend(&all, stamps);
	strings_sort(&all);
	session_set_note(session, NOTE_COPIES, &all);
}

int outside_note_dotfiles(struct session *session, struct error *err)
{
	const struct tree *home = session_tree(session, "home");
	AUTO(changes) dotfiles = { 0 };
	AUTO(strings) stamps = { 0 };
	AUTO(view) view = { 0 };
	int r = stack_view(session->project, &home->own, &view, err);

	if (r < 0)
		return r;
	r = changes_between(&dotfiles, &(struct view){ 0 }, &view, err);
	if (r < 0)
		return r;
	list_each (change, &dotfiles) {
		AUTO_FREE char *path = path_join(home->path, change->path);

		if (has_content(&change->new))
			outside_stamp(&stamps, path, &change->new);
	}
	strings_add(&stamps, HAS_DOTFILES);
	outside_note_copies(session, &stamps);
	return 0;
}

static bool is_copy(const struct search *search, const char *path, const struct version *version)
{
	AUTO(strings) stamp = { 0 };

	/* In a session that has no stamps for its dotfiles, a dotfile that the host has counts. */
	if (search->tree->tree == search->home && !strings_search(search->copies, HAS_DOTFILES) &&
	    path[strlen(search->home->path) + 1] == '.' && access(path, F_OK) == 0)
		return true;
	outside_stamp(&stamp, path, version);
	return strings_search(search->copies, stamp.at[0]);
}

/* Overlayfs copies a file up when it is only opened for writing, or touched. */
static bool is_unchanged(const struct version *old, const struct version *new)
{
	return version_same_content(old, new) > 0;
}

/* To show a path, init makes an empty file to mount it on, a symlink to it, or the host's symlink.
 */
static bool is_mount_point(const char *path, const struct version *version)
{
	AUTO_FREE char *real = NULL;
	AUTO(buffer) target = { 0 };
	char on_host[PATH_MAX] = "";

	if (S_ISREG(version->mode))
		return !version->size && access(path, F_OK) == 0;
	real = realpath(path, NULL);
	if (!real || version_read(version, SIZE_MAX, &target) < 0)
		return false;
	return streq(target.data, real) ||
	       (readlink(path, on_host, sizeof(on_host) - 1) > 0 && streq(target.data, on_host));
}

static bool is_harmless(const struct search *search, const char *path, bool is_dir)
{
	const struct tree *tree = search->tree->tree;
	AUTO_FREE char *whole = path_join(tree->path, path);
	const char *in_home = search->home ? path_within(whole, search->home->path) : NULL;
	const char *name = in_home ?: whole + 1;

	if (tree->kind == TREE_GIT)
		return patterns_find(&search->harmless_in_git, path, is_dir);
	/* A package manager sorts what it stores into directories, and hides its locks. */
	if (tree->kind == TREE_CACHE)
		return is_dir || *path == '.' || patterns_cover(&search->harmless, name, false);
	if (search->policy && !is_dir && state_knows(search->policy, path, false))
		return true;
	return patterns_find(&search->harmless, name, is_dir);
}

/* A worktree's files arrive on a git branch. If git's files cannot be read, they are listed here.
 */
static bool is_worktree(struct search *search, const char *dir)
{
	AUTO_FREE char *entry = path_join(dir, ".git"), *whole = NULL;
	AUTO(error) unreadable = { 0 };
	struct version git;

	if (view_find(&search->tree->own, entry, &git) < 0 || !S_ISREG(git.mode))
		return false;
	if (!search->knows_worktrees)
		worktree_paths(search->changeset->session, &search->worktrees, &unreadable);
	search->knows_worktrees = true;
	whole = path_join(search->tree->tree->path, dir);
	return strings_contain(&search->worktrees, whole);
}

/* Unlists the directories above a skipped path: to discard one would take that path with it. */
static void pass_over(struct changes *changes, const char *path)
{
	AUTO_FREE char *above = xstrdup(path);

	for (char *slash; (slash = strrchr(above, '/'));) {
		struct change *dir;

		*slash = '\0';
		dir = changes_find(changes, above);
		if (dir)
			dir->class = CHANGE_SKIPPED;
	}
}

static bool skip(const char *path, bool is_dir, void *context)
{
	struct search *search = context;

	if (!is_harmless(search, path, is_dir) && !(is_dir && is_worktree(search, path)))
		return false;
	pass_over(&search->tree->changes, path);
	return true;
}

static int collect(const char *path, const struct version *old, const struct version *new,
		   void *context)
{
	struct search *search = context;
	struct changes *changes = &search->tree->changes;
	AUTO_FREE char *whole = path_join(search->tree->tree->path, path);

	/* A deletion, a FIFO and a socket have nothing in them to lose. */
	if (S_ISDIR(new->mode) ? old->mode : !has_content(new))
		return 0;
	if (has_content(new) &&
	    (is_unchanged(old, new) || is_copy(search, whole, new) || is_mount_point(whole, new))) {
		pass_over(changes, path);
		return 0;
	}
	if (changes->len == CHANGES_MAX)
		return refuse(search->err, E2BIG, "there are more than %d of them", CHANGES_MAX);
	changes_add(changes, path, old, new);
	return 0;
}

static bool is_listed(struct change *change, UNUSED void *context)
{
	return change->class != CHANGE_SKIPPED;
}

/* Keeps the directories that have listed files, and nothing else. Most others are mount points. */
static void drop_directories(struct changes *changes)
{
	const char *next_file = "";

	list_each_reverse (change, changes) {
		if (has_content(&change->new))
			next_file = change->path;
		else if (!path_within(next_file, change->path))
			change->class = CHANGE_SKIPPED;
	}
	changes_filter(changes, is_listed, NULL);
}

/* Returns 0 if the profile is gone: all of that tree is then held, and so is named already. */
static int open_policy(struct search *search, const struct tree *tree, struct error *err)
{
	const struct profile *profile;
	const char *prefix;
	int r = search->profiles.len ? 0 : profiles_load(&search->profiles, err);

	if (r < 0)
		return r;
	profile = state_tree_profile(&search->profiles, tree->name, &prefix);
	if (!profile || !profile->state.path)
		return 0;
	search->policy = state_policy_new(profile, search->changeset->project->path, prefix);
	return 1;
}

static int search_tree(struct search *search, struct tree_changes *found, struct error *err)
{
	const struct view_visitor visitor = { skip, collect, search };
	struct project *project = search->changeset->project;
	const struct tree *tree = found->tree;
	int r = stack_view(project, &tree->base, &found->base, err);

	if (r < 0)
		return r;
	r = stack_view(project, &tree->own, &found->own, err);
	if (r < 0)
		return r;
	if (tree->kind == TREE_STATE && (r = open_policy(search, tree, err)) <= 0)
		return r;
	search->tree = found;
	r = view_compare(&found->base, &found->own, &visitor, err);
	state_policy_free(take(&search->policy));
	drop_directories(&found->changes);
	return r;
}

static bool may_have_files(const struct project *project, const struct tree *tree)
{
	if (tree->kind == TREE_PROJECT || tree->kind == TREE_SYSTEM)
		return false;
	return tree->own.len != tree->base.len + 1 ||
	       !tree_is_empty(project->layers, tree_upper(tree).text);
}

int outside_add(struct changeset *changeset, struct error *err)
{
	struct session *session = changeset->session;
	AUTO(search)
	search = { changeset, session_note(session, NOTE_COPIES), session_tree(session, "home"),
		   .err = err };

	harmless_load(&search.harmless);
	harmless_load_git(&search.harmless_in_git);
	list_each (tree, &session->now.trees) {
		struct tree_changes *found;

		if (!may_have_files(changeset->project, tree))
			continue;
		found = list_push(&changeset->trees);
		*found = (struct tree_changes){ .tree = tree };
		if (search_tree(&search, found, err) < 0)
			return wrap(err, "cannot list the files of '%s' in '%s'", session->name,
				    quote(tree->path));
	}
	return 0;
}

int outside_load(struct changeset *outside, struct session *session,
		 const struct settings *settings, struct error *err)
{
	*outside = (struct changeset){ session->project, settings, session };
	return outside_add(outside, err);
}

bool outside_has_files(struct session *session, const struct settings *settings)
{
	AUTO(error) unreadable = { 0 };
	AUTO(changeset) outside = { 0 };

	return outside_load(&outside, session, settings, &unreadable) < 0 ||
	       !changeset_is_empty(&outside);
}

int outside_find_in_git(struct changes *files, struct session *session,
			const struct settings *settings, struct error *err)
{
	AUTO(changeset) outside = { 0 };
	int r = outside_load(&outside, session, settings, err);

	if (r < 0)
		return r;
	list_each (tree, &outside.trees)
		if (tree->tree->kind == TREE_GIT)
			*files = take(&tree->changes);
	return 0;
}

int outside_restore_in_git(struct changes *files, struct session *session, struct error *err)
{
	struct tree *git = session_tree(session, "git");

	if (!git || !files->len)
		return 0;
	return changes_push_layer(files, NULL, KEEP_TIMES, session->project, &git->own, err);
}
