#include "session/cli/direct.h"

#include "session/cli/message.h"
#include "session/config/policy.h"
#include "session/git/repository.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* In a git directory, or in that of a submodule or work tree below it. */
static const char *const git_held[] = {
	"config", "config.worktree", "hooks", "commondir", "gitdir", "alternates",
};
/* Users choose the names in these, and none of them is an instruction to git. */
static const char *const git_data[] = { "refs", "logs", "lfs", "rr-cache" };

struct survey {
	struct direct *found;
	const char *root;
	const struct policy *policy;
	const struct repository *repository;
	int dir;
};

static bool is_listed(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (streq(name, names[i]))
			return true;
	return false;
}

static bool judge_git(const char *path, bool is_dir, void *context)
{
	struct survey *survey = context;
	AUTO_FREE char *parent = path_parent(path);
	const char *name = path_name(path);

	if (streq(path_name(parent), "objects") && !streq(name, "info") && strlen(name) <= 4)
		return true;
	if (is_dir && is_git_directory(survey->dir, path))
		return false;
	if (is_listed(name, git_data, ARRAY_SIZE(git_data)))
		return is_git_directory(survey->dir, parent);
	if (!is_listed(name, git_held, ARRAY_SIZE(git_held)))
		return false;
	strings_adopt(&survey->found->held, path_join(survey->root, path));
	return true;
}

static bool judge_project(const char *path, bool is_dir, void *context)
{
	struct survey *survey = context;
	enum path_class class = policy_judge(survey->policy, path, is_dir).class;

	if (survey->repository && is_dir && streq(path, ".git"))
		return true;
	if (class != PATH_HELD && class != PATH_HIDDEN)
		return false;
	strings_adopt(class == PATH_HELD ? &survey->found->held : &survey->found->hidden,
		      path_join(survey->root, path));
	return true;
}

static int pass_by(UNUSED const char *path, UNUSED const struct version *old,
		   UNUSED const struct version *new, UNUSED void *context)
{
	return 0;
}

static int walk(struct survey *survey, const char *root, bool (*judge)(const char *, bool, void *),
		struct error *err)
{
	AUTO_FD int dir = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return fail(err, errno, "cannot open '%s'", quote(root));
	survey->root = root;
	survey->dir = dir;
	return view_compare(&(struct view){ 0 }, &(struct view){ .at = &survey->dir, .len = 1 },
			    &(struct view_visitor){ judge, pass_by, survey }, err);
}

static int find_held(struct direct *found, const struct context *context, struct error *err)
{
	struct policy *policy = policy_for_project(context->settings);
	struct survey survey = { found, .policy = policy, .repository = context->repository };
	int r;

	policy_follow_links(policy, context->root);
	r = walk(&survey, context->root, judge_project, err);
	if (r == 0 && context->repository)
		r = walk(&survey, context->repository->common_dir, judge_git, err);
	policy_free(policy);
	return r;
}

/* A directory that is no mount point could be renamed, and a new one put in its place. */
static void add_parents(struct strings *parents, const char *path, const struct strings *roots)
{
	AUTO_FREE char *parent = path_parent(path);

	if (strings_contain(roots, parent) || streq(parent, "/"))
		return;
	strings_add(parents, parent);
	add_parents(parents, parent, roots);
}

int direct_mounts(struct direct *direct, const struct context *context, struct mounts *mounts,
		  struct error *err)
{
	AUTO(strings) roots = { 0 };
	AUTO(strings) writable = { 0 };
	int r = find_held(direct, context, err);

	if (r < 0)
		return r;
	strings_add(&roots, context->root);
	if (context->repository)
		strings_add(&roots, context->repository->common_dir);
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

void direct_report(const struct direct *direct, const struct context *context)
{
	AUTO(direct) now = { 0 };
	AUTO(error) err = { 0 };

	if (find_held(&now, context, &err) < 0)
		say_error(&err);
	list_each (path, &now.held)
		if (!strings_contain(&direct->held, *path))
			say("'%s' is new, and can make the host run code: read it before you go on",
			    quote(path_within(*path, context->root) ?: *path));
}

void direct_release(struct direct *direct)
{
	strings_release(&direct->held);
	strings_release(&direct->hidden);
}
