#include "session/run/direct.h"

#include "run/held-scan.h"
#include "session/config/policy.h"
#include "session/git/ignore.h"
#include "session/git/queries.h"
#include "session/git/repository.h"
#include "session/merge/classify.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

/* Tools keep their packages and their state in ignored dot-directories, and must write there. */
static bool stays_writable(const struct policy *policy, struct ignore *ignore, int root,
			   const char *path)
{
	struct stat st;
	bool is_dir = tree_stat(root, path, &st) == 0 && S_ISDIR(st.st_mode);
	AUTO_FREE char *inside = path_join(path, ".gitignore");
	enum rebuildable kind = policy_rebuildable(policy, path, is_dir);
	bool by_default = policy_judge(policy, path, is_dir).by_default;

	/* A directory can also ignore all that it holds. */
	if (!ignore_check(ignore, is_dir ? inside : path, false).len)
		return false;
	return kind == REBUILDABLE_PACKAGES || (by_default && (kind || is_dir));
}

/* `policy` is NULL for a git directory. */
static int find_in(struct direct *found, const char *root, const struct policy *policy,
		   const char *except, struct error *err)
{
	AUTO_FD int dir = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const struct view view = { .at = &dir, .len = 1 };
	AUTO(held) held = { 0 };
	struct ignore *ignore;
	int r;

	if (dir < 0)
		return fail(err, errno, "cannot open '%s'", quote(root));
	r = policy ? held_in_project(&held, &view, policy, err) : held_in_git(&held, dir, err);
	ignore = ignore_new(&view, root, NULL, false);
	list_each (path, &held.paths) {
		AUTO_FREE char *whole = path_join(root, *path);

		if (!streq(whole, except) &&
		    !(policy && stays_writable(policy, ignore, dir, *path)))
			strings_add(&found->held, whole);
	}
	ignore_free(ignore);
	list_each (path, &held.by_content)
		strings_adopt(&found->by_content, path_join(root, *path));
	list_each (path, &held.hidden)
		strings_adopt(&found->hidden, path_join(root, *path));
	return r;
}

static int find_held(struct direct *found, const struct workspace *workspace,
		     const struct policy *policy, struct error *err)
{
	const char *git = workspace->repository ? workspace->repository->common_dir : "";
	int r = find_in(found, workspace->root, policy, git, err);

	return r < 0 || !*git ? r : find_in(found, git, NULL, "", err);
}

/* The policy depends only on the real project, so an empty tree can stand for the session's. */
static int load_policy(struct direct *direct, struct workspace *workspace, struct error *err)
{
	char name[] = "project";
	struct tree tree = { .name = name };
	struct session empty = { &workspace->project, .now.trees = { &tree, .len = 1 } };
	struct git_queries *git = NULL;
	int r = git_queries_open(&git, &empty, err);

	if (r < 0)
		return r;
	named_refresh();
	r = project_policy(&direct->policy, git, workspace->settings, err);
	git_queries_free(git);
	return r;
}

/*
 * Each directory above a held path becomes a mount point, which cannot be renamed. Otherwise the
 * agent could move the directory away, and make a new one with its own file in that place.
 */
static void add_parents(struct strings *parents, const char *path, const struct strings *roots)
{
	AUTO_FREE char *parent = path_parent(path);

	if (strings_contain(roots, parent) || streq(parent, "/"))
		return;
	strings_add(parents, parent);
	add_parents(parents, parent, roots);
}

int direct_mounts(struct direct *direct, struct workspace *workspace, struct mounts *mounts,
		  struct error *err)
{
	AUTO(strings) roots = { 0 };
	AUTO(strings) writable = { 0 };
	int r;

	r = load_policy(direct, workspace, err);
	if (r < 0)
		return r;
	r = find_held(direct, workspace, direct->policy, err);
	if (r < 0)
		return r;
	direct->began = clock_now(CLOCK_REALTIME_COARSE);
	strings_add(&roots, workspace->root);
	if (workspace->repository)
		strings_add(&roots, workspace->repository->common_dir);
	strings_extend(&writable, &roots);
	list_each (path, &direct->held)
		add_parents(&writable, *path, &roots);
	list_each (path, &direct->hidden)
		add_parents(&writable, *path, &roots);
	strings_sort(&writable);
	list_each (path, &writable)
		mounts_add(mounts, MOUNT_WRITABLE, *path, NULL, "the real project");
	list_each (path, &direct->held)
		mounts_add(mounts, MOUNT_PINNED, *path, NULL, "held");
	list_each (path, &direct->hidden)
		mounts_add(mounts, MOUNT_HIDE, *path, NULL, "hidden by the settings");
	return 0;
}

static const char *shown_path(const char *path, const struct workspace *workspace)
{
	return quote(path_within(path, workspace->root) ?: path);
}

static void report_if_changed(const struct direct *direct, const struct workspace *workspace,
			      const char *path)
{
	struct stat st;

	if (lstat(path, &st) == 0 && to_nanoseconds(st.st_ctim) > direct->began)
		say("'%s' has changed, and can make the host run code: read it before you go on",
		    shown_path(path, workspace));
}

/*
 * A mount holds a path in place only in its own namespace. From a nested one that has dropped the
 * mount, the agent can rename or replace it. To forbid that would break the agents' own sandboxes.
 */
void direct_report(const struct direct *direct, const struct workspace *workspace)
{
	AUTO(direct) now = { 0 };
	AUTO(error) err = { 0 };
	struct stat st;

	if (find_held(&now, workspace, direct->policy, &err) < 0)
		say_error(&err);
	list_each (path, &now.held)
		if (strings_contain(&direct->held, *path))
			report_if_changed(direct, workspace, *path);
		else
			say("'%s' is new, and can make the host run code: read it before you go on",
			    shown_path(*path, workspace));
	list_each (path, &now.by_content)
		report_if_changed(direct, workspace, *path);
	list_each (path, &direct->hidden)
		if (lstat(*path, &st) < 0 || to_nanoseconds(st.st_ctim) > direct->began)
			say("the hidden '%s' was moved or changed during the run: under another name, the next run can read it",
			    shown_path(*path, workspace));
}

void direct_release(struct direct *direct)
{
	policy_free(direct->policy);
	strings_release(&direct->held);
	strings_release(&direct->by_content);
	strings_release(&direct->hidden);
}
