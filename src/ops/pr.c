/* Finding where a branch is to be pushed, and pushing it. */
#include "session/ops/pr.h"

#include "session/git/confined.h"
#include "session/git/revisions.h"
#include "session/history/history.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void pr_release(struct pr *pr)
{
	git_release(&pr->git);
	gitconfig_release(&pr->config);
	strings_release(&pr->remotes);
	free(pr->base);
	free(pr->base_remote);
	free(pr->branch);
	free(pr->remote);
	buffer_release(&pr->messages);
	buffer_release(&pr->reply);
	free(pr->url);
}

static int read_config(struct pr *pr, struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r = git_run(&pr->git, GIT_IO(.output = &output), err, "config", "--null", "--list");
	struct fields fields = fields_of(&output);

	gitconfig_release(&pr->config);
	for (char *value; (value = fields_take(&fields, '\0'));) {
		const char *key = strsep(&value, "\n");

		gitconfig_add(&pr->config, key, value ?: "");
	}
	return r;
}

/* The value of "branch.BRANCH.KEY", or of KEY itself if `branch` is NULL. NULL if it is not set. */
static const char *setting(const struct pr *pr, const char *branch, const char *key)
{
	AUTO_FREE char *name = branch ? format("branch.%s.%s", branch, key) : xstrdup(key);

	list_each_reverse (item, &pr->config)
		if (streq(item->key, name))
			return item->value;
	return NULL;
}

static bool has_remote_branch(const struct pr *pr, const char *remote, const char *branch)
{
	AUTO_FREE char *ref = format("refs/remotes/%s/%s", remote, branch);
	AUTO(error) missing = { 0 };

	return git_run(&pr->git, GIT_IO(), &missing, "show-ref", "--verify", ref) == 0;
}

static const char *usual_remote(const struct pr *pr)
{
	return strings_contain(&pr->remotes, "origin") ? "origin" : pr->remotes.at[0];
}

/* Sets the base to the remote's side of the ref that the session began on, if there is one. */
static void find_base(struct pr *pr, const char *ref)
{
	const char *local = skip_prefix(ref, BRANCHES), *remote = skip_prefix(ref, "refs/remotes/");
	const char *upstream = local ? setting(pr, local, "remote") : NULL;
	const char *merge = local ? setting(pr, local, "merge") : NULL;

	list_each (name, &pr->remotes) {
		const char *branch = remote ? path_within(remote, *name) : NULL;

		if (upstream && merge && streq(upstream, *name))
			branch = skip_prefix(merge, BRANCHES);
		if (branch && !pr->base) {
			pr->base_remote = xstrdup(*name);
			pr->base = xstrdup(branch);
		}
	}
	if (!pr->base && local && has_remote_branch(pr, usual_remote(pr), local))
		pr->base = xstrdup(local);
}

int pr_begin(struct pr *pr, const struct workspace *workspace, const struct session *session,
	     const char *base, struct error *err)
{
	const struct strings *from = session_note(session, NOTE_GIT_FROM);
	AUTO(layout) layout = { 0 };
	AUTO(buffer) names = { 0 };
	AUTO(refs) refs = { 0 };
	const struct repo *top;
	struct source source;
	struct fields lines;
	int r = layout_read(&layout, session, err);

	if (r < 0)
		return r;
	top = repos_find(&layout.repos, "");
	if (!workspace->repository || !top || top->is_new)
		return refuse(err, ENOENT,
			      "'%s' has no copy of a git repository to make a pull request for",
			      session->name);
	pr->git = (struct git){ .dir = workspace->root, .online = true };
	r = git_run(&pr->git, GIT_IO(.output = &names), err, "remote");
	if (r < 0)
		return r;
	lines = fields_of(&names);
	for (const char *name; (name = fields_take(&lines, '\n'));)
		strings_add(&pr->remotes, name);
	if (!pr->remotes.len) {
		stop(err, "the project has no remote to push to");
		return hint(err, "add one with git; a commit with --branch needs none");
	}
	r = read_config(pr, err);
	if (r < 0)
		return r;
	source = source_of_base(session, top);
	r = source_refs(&source, &refs, NULL, err);
	if (r < 0)
		return r;
	pr->start = refs.head;
	pr->began_on_branch =
		refs.branch && streq(refs.branch, session_landed_branch(session) ?: "");
	find_base(pr, from->len > 1 ? from->at[1] : refs.branch ?: "");
	if (base) {
		free(pr->base);
		pr->base = xstrdup(base);
	}
	return 0;
}

/* In git's own order. "." stands for the repository itself, and is passed over. */
static char *choose_remote(const struct pr *pr)
{
	const char *own = setting(pr, pr->branch, "pushremote");
	const char *usual = setting(pr, NULL, "remote.pushdefault");
	const char *upstream = setting(pr, pr->branch, "remote");
	const char *const choices[] = { own, usual, upstream, pr->base_remote };

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (choices[i] && !streq(choices[i], "."))
			return xstrdup(choices[i]);
	return xstrdup(usual_remote(pr));
}

static char *tip_of(const struct pr *pr, const char *ref)
{
	AUTO(buffer) tip = { 0 };
	AUTO(error) missing = { 0 };

	git_run(&pr->git, GIT_IO(.output = &tip), &missing, "show-ref", "--verify", ref);
	return xstrdup(buffer_text(&tip));
}

/* Git refuses all but a fast-forward, and a branch that is checked out. The push then says why. */
bool pr_catch_up(const struct pr *pr, const char *branch)
{
	const char *remote = setting(pr, branch, "remote");
	const char *upstream = setting(pr, branch, "merge");
	AUTO_FREE char *ref = format(BRANCHES "%s", branch);
	AUTO_FREE char *refspec = format("%s:%s", ref, ref);
	AUTO_FREE char *before = NULL, *after = NULL;
	AUTO(error) refused = { 0 };

	if (!remote || !upstream || !streq(upstream, ref))
		return false;
	before = tip_of(pr, ref);
	git_run(&pr->git, GIT_IO(), &refused, "fetch", "--no-tags", "--no-write-fetch-head",
		"--no-auto-maintenance", "--recurse-submodules=no", "--", remote, refspec);
	after = tip_of(pr, ref);
	return !streq(before, after);
}

static int read_commits(struct pr *pr, const char *ref, struct error *err)
{
	AUTO(buffer) range = { 0 }, count = { 0 };
	AUTO_FREE char *tip = tip_of(pr, ref);
	int r;

	buffer_format(&range, "%s\n", ref);
	/* With nothing new since a sync onto the branch, its last commit stands for the work. */
	if (pr->began_on_branch && skip_prefix(tip, pr->start.hex))
		buffer_format(&range, "^%s^\n", pr->start.hex);
	else
		range_exclude(&range, &pr->start);
	r = git_run(&pr->git, GIT_IO(.input = &range, .output = &pr->messages), err, "log",
		    "--stdin", "--ignore-missing", "--no-show-signature", "--reverse",
		    "--no-merges", "-z", "--encoding=UTF-8", "--format=%B");
	if (r < 0 || oid_is_null(&pr->start))
		return r;
	r = git_run(&pr->git, GIT_IO(.output = &count), err, "rev-list", "--count",
		    "--ignore-missing", pr->start.hex, "--not", "--remotes");
	pr->unpushed = strtoul(buffer_text(&count), NULL, 10);
	return r;
}

/* Git LFS uploads its files from a hook, and hooks are off. */
static int push_large_files(const struct pr *pr, const struct repository *repository,
			    const char *ref, struct error *err)
{
	AUTO_FREE char *objects = path_join(repository->common_dir, "lfs/objects");

	AUTO_FD int dir = open(objects, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || tree_is_empty(dir, ""))
		return 0;
	return git_run(&pr->git, GIT_IO(), err, "lfs", "push", pr->remote, ref);
}

int pr_prepare(struct pr *pr, const char *branch, struct error *err)
{
	AUTO_FREE char *ref = format(BRANCHES "%s", branch ?: "");
	int r = branch ? read_commits(pr, ref, err) : 0;

	if (r < 0)
		return r;
	if (!branch || !pr->messages.len)
		return stop(err, "the session has no work to make a pull request of");
	r = read_config(pr, err);
	if (r < 0)
		return r;
	pr->branch = xstrdup(branch);
	pr->remote = choose_remote(pr);
	/* A clone of a single branch keeps no ref for the others. */
	pr->was_pushed = setting(pr, branch, "merge") || has_remote_branch(pr, pr->remote, branch);
	if (pr->base && streq(pr->base, branch))
		free(take(&pr->base));
	return 0;
}

int pr_push(struct pr *pr, const struct workspace *workspace, struct error *err)
{
	const char *branch = pr->branch;
	AUTO_FREE char *ref = format(BRANCHES "%s", branch);
	AUTO_FREE char *refspec = format("%s:%s", ref, ref);
	int r = push_large_files(pr, workspace->repository, ref, err);

	if (r >= 0)
		r = git_run(&pr->git, GIT_IO(.errors = &pr->reply), err, "push", "--set-upstream",
			    "--no-follow-tags", "--recurse-submodules=no", "--", pr->remote,
			    refspec);
	/* Git translates neither of these. */
	pr->is_behind = r < 0 && strstr(buffer_text(&pr->reply), "! [rejected]");
	pr->was_current = r >= 0 && strstr(buffer_text(&pr->reply), "Everything up-to-date");
	if (pr->is_behind) {
		stop(err,
		     "'%s' has a branch '%s' with commits that yours lacks, so nothing was pushed",
		     quote(pr->remote), quote(branch));
		return hint(err,
			    "merge them into your branch with git, or name another with --branch");
	}
	if (r < 0)
		return wrap(err, "cannot push '%s' to '%s'", quote(branch), quote(pr->remote));
	return 0;
}
