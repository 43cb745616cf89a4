/* Deciding whether a commit makes git commits of the session's files, and on which branch. */
#include "history/edits.h"
#include "session/util/quote.h"
#include "session/util/text.h"

bool session_may_be_for_branch(const struct session *session)
{
	return session_note(session, NOTE_GIT_FROM)->len || session_landed_branch(session);
}

bool history_import_may_land(const struct history_import *importer)
{
	const struct session *session = importer->changeset->session;
	const struct landing *landing = &importer->landing;

	return landing->message || landing->branch || landing->on_a_branch ||
	       session_may_be_for_branch(session);
}

static bool is_for_worktree(const struct repo_import *import, const char *branch)
{
	list_each (worktree, &import->worktrees)
		if (worktree->branch && streq(worktree->branch, branch))
			return true;
	return false;
}

static bool is_taken(const struct repo_import *import, const char *branch)
{
	const struct refs *refs = &import->project;
	const struct oid id = refs_find(refs, branch);

	list_each (ref, refs) {
		const char *remote = skip_prefix(ref->name, "refs/remotes/");

		if (remote && streq(strchrnul(remote, '/'), branch + strlen(BRANCHES) - 1))
			return true;
	}
	return !oid_is_null(&id) || refs_clash(refs, branch) || is_for_worktree(import, branch);
}

/* Never a name that the agent chose, since the branch may be pushed. */
static char *name_new_branch(const struct repo_import *import, const char *session)
{
	char *branch = format(BRANCHES "%s", session);

	for (unsigned int number = 2; is_taken(import, branch); number++) {
		free(branch);
		branch = format(BRANCHES "%s-%u", session, number);
	}
	return branch;
}

/* To be at the same commit is not enough, since that may be chance. */
static bool user_stands_at_start(const struct repo_import *import)
{
	const struct strings *from = session_note(import->source.session, NOTE_GIT_FROM);

	return refs_same_branch(&import->base, &import->project) &&
	       (import->base.branch || strings_contain(from, "HEAD"));
}

char *repo_import_choose_branch(const struct repo_import *import,
				const struct history_import *importer)
{
	const struct session *session = importer->changeset->session;
	const struct landing *landing = &importer->landing;
	const char *earlier = session_landed_branch(session);
	const struct oid tip = earlier ? refs_find(&import->project, earlier) : (struct oid){ 0 };
	bool from_elsewhere =
		session_note(session, NOTE_GIT_FROM)->len && !user_stands_at_start(import);

	if (*import->repo->work_tree || (landing->onto && landing->onto->len))
		return NULL;
	if (landing->branch)
		return format(BRANCHES "%s", landing->branch);
	if (!landing->on_a_branch && !from_elsewhere && oid_is_null(&tip))
		return NULL;
	return earlier ? xstrdup(earlier) : name_new_branch(import, session->name);
}

/*
 * A session that has been to the branch before keeps its base, so that its diff stays whole, until
 * its work conflicts with what others have added there.
 */
bool repo_import_shares_branch(const struct repo_import *import,
			       const struct history_import *importer)
{
	if (!import->to_branch || import->branch_action != BRANCH_REPLAY)
		return false;
	if (importer->is_stuck &&
	    streq(session_landed_branch(import->source.session) ?: "", import->own.branch))
		return true;
	return oid_equal(&import->from, &import->base.head) && !importer->landing.on_a_branch;
}

const char *history_shared_branch(const struct history *history)
{
	const struct repo_import *import =
		history->branch ? history_import_top(history->importer) : NULL;

	return import && repo_import_shares_branch(import, history->importer) ? import->own.branch
									      : NULL;
}

/* The path of a submodule or nested repository that the commit has files for, or NULL. */
static const char *find_inner_files(const struct history_import *importer)
{
	list_each (change, importer->changes) {
		const struct repo *repo =
			change_goes_to_git(importer, change)
				? layout_repo_of(&importer->scan.layout, change->path)
				: NULL;

		if (repo && *repo->work_tree)
			return repo->work_tree;
	}
	return NULL;
}

/* A local branch "origin/main" would make that name ambiguous from then on. */
static int check_unambiguous(const struct repo_import *import, const char *branch,
			     struct error *err)
{
	const char *name = skip_prefix(branch, BRANCHES);
	const struct oid now = refs_find(&import->project, branch);
	AUTO(buffer) target = { 0 };
	int r;

	if (oid_is_null(&now)) {
		list_each (ref, &import->project)
			if (streq(ref->name, name) ||
			    streq(skip_prefix(ref->name, "refs/remotes/") ?: "", name))
				return misuse(
					err,
					"--branch takes the name of a local branch, and '%s' is %s",
					quote(name),
					streq(ref->name, name) ? "the whole name of a ref"
							       : "a remote's");
		return 0;
	}
	/* Git would move the branch behind it, even under a checkout. */
	r = git_run(&import->merger.git, GIT_IO(.output = &target, .may_say_no = true), err,
		    "symbolic-ref", "-q", "--short", branch);
	if (r != 0)
		return r < 0 ? r : 0;
	target.data[strcspn(target.data, "\n")] = '\0';
	return stop(err, "'%s' is only another name for '%s'", quote(name), quote(target.data));
}

static int check_branch(const struct repo_import *import, const struct history_import *importer,
			const char *branch, struct error *err)
{
	const char *name = skip_prefix(branch, BRANCHES), *inner = find_inner_files(importer);
	int r = git_run(&import->merger.git, GIT_IO(.may_say_no = true), err, "check-ref-format",
			branch);

	if (r < 0)
		return r;
	if (r > 0 || *name == '-' || streq(name, "HEAD") || streq(name, "@"))
		return misuse(err, "git allows no branch named '%s'", quote(name));
	r = check_unambiguous(import, branch, err);
	if (r < 0)
		return r;
	if (is_for_worktree(import, branch))
		return stop(err, "'%s' is to get the work in one of the agent's worktrees",
			    quote(name));
	list_each (other, &importer->repos)
		if (other != import && other->branch_action != BRANCH_STAY)
			inner = other->repo->work_tree;
	if (inner)
		return stop(
			err,
			"the session has work in the repository '%s', which the branch '%s' cannot hold",
			quote(inner), quote(name));
	return 0;
}

int repo_import_check_landing(const struct repo_import *import, struct error *err)
{
	const char *name = branch_name(import->own.branch);

	if (import->to_branch && import->branch_action != BRANCH_STAY &&
	    refs_same_branch(&import->own, &import->project)) {
		stop(err, "you are on '%s', and a commit to a branch leaves your checkout as it is",
		     name);
		return hint(err, "switch to another branch first, or name another with --branch");
	}
	if (import->branch_action <= BRANCH_STAY || (!import->to_branch && !import->commits_edits))
		return 0;
	stop(err, "'%s' can get no git commit: %s", name, repo_import_obstacle(import));
	return hint(err, "name a new branch for the work with --branch");
}

int repo_import_commit_edits(const struct repo_import *import,
			     const struct history_import *importer, const struct strings *only,
			     const char *message, bool sign, struct oid *tip, struct error *err)
{
	const struct merger *merger = &import->merger;
	AUTO(users_edits) users = { .only = only };
	struct oid had, onto, tree;
	AUTO(oids) parents = { 0 };
	int r = users_edits_read(&users, import, importer, &(struct revisions){ 0 }, err);

	if (r < 0)
		return r;
	r = tree_of(merger->odb, &import->own.head, &had, err);
	if (r < 0)
		return r;
	r = tree_of(merger->odb, tip, &onto, err);
	if (r < 0)
		return r;
	r = tree_with_work(&users, &had, &onto, NULL, &tree, err);
	if (r < 0 || oid_equal(&tree, &onto))
		return r;
	*list_push(&parents) = *tip;
	r = commit_as_user(merger, &tree, &parents, message, sign, tip, err);
	return r < 0 ? r : 1;
}

/* With --onto, work that is in no commit yet is for the branch that the user is on. */
static void follow_user(struct repo_import *import, const struct strings *onto)
{
	const char *now = import->project.branch;

	if (!now || !onto || !strings_contain(onto, skip_prefix(now, BRANCHES) ?: now) ||
	    import->branch_action != BRANCH_STAY)
		return;
	free(import->own.branch);
	import->own.branch = xstrdup(now);
}

static int land_with_message(struct history *history, struct repo_import *import, struct error *err)
{
	const struct history_import *importer = history->importer;
	const char *inner = find_inner_files(importer);

	if (inner)
		strings_adopt(&history->notices,
			      format("the changes in the repository '%s' arrive uncommitted",
				     quote(inner)));
	import->commits_edits = true;
	follow_user(import, importer->landing.onto);
	return repo_import_choose_action(import, importer, err);
}

int history_import_land(struct history *history, struct error *err)
{
	struct history_import *importer = history->importer;
	const struct landing *landing = &importer->landing;
	struct repo_import *import = history_import_top(importer);
	AUTO_FREE char *branch = NULL;
	int r = history_import_require_readable(importer, err);

	if (r < 0)
		return r;
	if (!import)
		return refuse(err, ENOENT,
			      "'%s' is not a git repository, so it can get no git commit",
			      quote(importer->project->path));
	branch = repo_import_choose_branch(import, importer);
	if (!branch && !landing->message)
		return 0;
	if (landing->is_partial && !oid_equal(&import->own.head, &import->base.head))
		return stop(
			err,
			"the session has git commits, so a part of its files cannot be made one");
	repo_import_reduce_staged(import, importer);
	r = branch ? check_branch(import, importer, branch, err) : 0;
	if (r < 0)
		return r;
	r = branch ? repo_import_land_on_branch(import, importer, branch, err)
		   : land_with_message(history, import, err);
	if (r < 0)
		return r;
	if (branch)
		history->branch = xstrdup(skip_prefix(branch, BRANCHES));
	history->had_branch = branch && !oid_is_null(&import->onto);
	return 1;
}
