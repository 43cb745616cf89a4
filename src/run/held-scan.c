#include "run/held-scan.h"

#include "session/config/policy.h"
#include "session/git/repository.h"
#include "session/util/text.h"

/* In a git directory, or in that of a submodule or work tree below it. */
static const char *const git_held[] = {
	"config", "config.worktree", "hooks", "commondir", "gitdir", "alternates",
};
/* Users choose the names in these, and none of them is an instruction to git. */
static const char *const git_data[] = { "refs", "logs", "lfs", "rr-cache" };

struct held_scan {
	struct held *found;
	const struct policy *policy;
	int dir;
};

static bool judge_git(const char *path, bool is_dir, void *context)
{
	struct held_scan *scan = context;
	AUTO_FREE char *parent = path_parent(path);
	const char *name = path_name(path);

	if (is_one_of(name, git_data, ARRAY_SIZE(git_data)))
		return is_git_directory(scan->dir, parent);
	if (!is_one_of(name, git_held, ARRAY_SIZE(git_held)) ||
	    (is_dir && is_git_directory(scan->dir, path)))
		return false;
	strings_add(&scan->found->paths, path);
	return true;
}

static bool judge_project(const char *path, bool is_dir, void *context)
{
	struct held_scan *scan = context;
	const struct verdict verdict = policy_judge(scan->policy, path, is_dir);
	enum path_class class = verdict.class;

	if (verdict.check)
		strings_add(&scan->found->by_content, path);
	if (class != PATH_HELD && class != PATH_HIDDEN)
		return false;
	strings_add(class == PATH_HELD ? &scan->found->paths : &scan->found->hidden, path);
	return true;
}

static int ignore_file(UNUSED const char *path, UNUSED const struct version *old,
		       UNUSED const struct version *new, UNUSED void *context)
{
	return 0;
}

int held_in_project(struct held *held, const struct view *view, const struct policy *policy,
		    struct error *err)
{
	struct held_scan scan = { held, .policy = policy };

	return view_compare(&(struct view){ 0 }, view,
			    &(struct view_visitor){ judge_project, ignore_file, &scan }, err);
}

int held_in_git(struct held *held, int dir, struct error *err)
{
	struct held_scan scan = { held, .dir = dir };

	return view_compare(&(struct view){ 0 }, &(struct view){ .at = &dir, .len = 1 },
			    &(struct view_visitor){ judge_git, ignore_file, &scan }, err);
}

void held_release(struct held *held)
{
	strings_release(&held->paths);
	strings_release(&held->by_content);
	strings_release(&held->hidden);
}
