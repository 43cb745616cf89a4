/* Deciding what becomes of the branch on which the agent ended, and saying so. */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

int repo_import_set_onto(struct repo_import *import, const struct history_import *importer,
			 struct oid onto, struct error *err)
{
	const struct oid *start = oid_is_null(&import->from) ? &import->base.head : &import->from;
	AUTO(aliases) earlier = { 0 };
	AUTO(buffer) range = { 0 };
	AUTO(oids) gained = { 0 };

	import->onto = onto;
	import->tip = (struct oid){ 0 };
	range_include(&range, &onto);
	range_exclude(&range, start);
	if (import->branch_commits.len && !oid_is_null(&onto) && !oid_equal(&onto, start)) {
		int r = list_commits(&import->merger.git, &range, &gained, err);

		if (r < 0)
			return r;
		aliases_recall(importer->project, &earlier);
	}
	list_each (revision, &import->branch_commits) {
		revision->landed = oids_have(&gained, &revision->id);
		revision->replayed = revision->id;
	}
	list_each (alias, &earlier) {
		struct revision *revision = revisions_find(&import->branch_commits, &alias->old);

		if (revision && !revision->landed && oids_have(&gained, &alias->new)) {
			revision->landed = true;
			revision->replayed = alias->new;
		}
	}
	return 0;
}

bool repo_import_is_ahead(const struct repo_import *import)
{
	if (oid_equal(&import->onto, &import->from) ||
	    oid_equal(&import->onto, &import->own.head) ||
	    revisions_find(&import->branch_commits, &import->onto))
		return true;
	/*
	 * A new branch may start at any commit. An old one that the user has rewound stays rewound.
	 */
	list_each (revision, &import->branch_commits)
		list_each (parent, &revision->parents)
			if (oid_is_null(&import->from) && oid_equal(parent, &import->onto))
				return true;
	return false;
}

static size_t count_landed(const struct repo_import *import)
{
	size_t count = 0;

	list_each (revision, &import->branch_commits)
		count += revision->landed;
	return count;
}

static bool stays(const struct repo_import *import)
{
	if (import->to_branch)
		return oid_equal(&import->own.head,
				 oid_is_null(&import->from) ? &import->base.head : &import->from);
	return !import->commits_edits && oid_equal(&import->own.head, &import->base.head) &&
	       (!import->own.branch || refs_same_branch(&import->own, &import->base));
}

/* Returns an enum branch_action. */
static int find_branch_action(const struct repo_import *import, bool is_checkout, struct error *err)
{
	bool same_branch = refs_same_branch(&import->own, &import->base);
	int r = is_ancestor(&import->merger.git, &import->from, &import->own.head, err);

	if (r < 0)
		return r;
	if (!import->own.branch && !(r && same_branch && is_checkout))
		return BRANCH_DETACHED;
	if (!r)
		return BRANCH_REWRITTEN;
	if (!oid_is_null(&import->from) && oid_is_null(&import->onto))
		return BRANCH_GONE;
	if (oid_is_null(&import->onto) && refs_clash(&import->project, repo_import_target(import)))
		return BRANCH_TAKEN;
	if (!is_checkout) {
		r = branch_is_checked_out(&import->merger.git, import->own.branch, err);
		if (r < 0)
			return r;
		if (r > 0)
			return BRANCH_IN_USE;
	}
	if (repo_import_is_ahead(import))
		return BRANCH_FORWARD;
	return same_branch || !oid_is_null(&import->from) || count_landed(import) ? BRANCH_REPLAY
										  : BRANCH_TAKEN;
}

int repo_import_choose_action(struct repo_import *import, const struct history_import *importer,
			      struct error *err)
{
	bool is_checkout = refs_same_branch(&import->own, &import->project) && !import->nested_out;
	int r = repo_import_set_onto(import, importer,
				     refs_find(&import->project, repo_import_target(import)), err);

	if (r < 0)
		return r;
	r = stays(import) ? BRANCH_STAY : find_branch_action(import, is_checkout, err);
	if (r < 0)
		return r;
	import->branch_action = r;
	import->keeps_out =
		import->to_branch || import->nested_out ||
		import->branch_action > BRANCH_REWRITTEN ||
		(!is_checkout && (import->branch_action != BRANCH_STAY || import->was_kept_out));
	return repo_import_check_landing(import, err);
}

static void describe_move(const struct repo_import *import, struct strings *lines)
{
	const char *branch = branch_name(import->own.branch);
	size_t count = import->branch_commits.len - count_landed(import) +
		       !oid_is_null(&import->edits_commit);

	if (!count && import->repository && oid_is_null(&import->onto) &&
	    !oid_is_null(&import->own.head))
		repo_import_say(import, lines, "'%s' is a new branch", branch);
	else if (count && import->branch_action == BRANCH_REPLAY)
		repo_import_say(import, lines, "'%s' %sgets %zu commit%s replayed on top", branch,
				import->to_branch ? "" : "has moved, and ", count, plural(count));
	else if (count)
		repo_import_say(import, lines, "'%s' gets %zu commit%s", branch, count,
				plural(count));
}

const char *repo_import_obstacle(const struct repo_import *import)
{
	static const char *const reasons[] = {
		[BRANCH_REWRITTEN] = "the session has rewritten its commits",
		[BRANCH_DETACHED] = "the session ended on no branch",
		[BRANCH_GONE] = "the project no longer has it",
		[BRANCH_TAKEN] = "the project has another branch by that name",
		[BRANCH_IN_USE] = "it is checked out elsewhere",
	};

	return reasons[import->branch_action];
}

void repo_import_describe(const struct repo_import *import, struct strings *lines)
{
	if (!import->repository)
		repo_import_say(
			import, lines, "%s",
			*import->repo->work_tree
				? "a new repository, without the session's config and remotes"
				: "the project becomes a git repository");
	if (import->branch_action <= BRANCH_REPLAY)
		describe_move(import, lines);
	else if (import->branch_action != BRANCH_STAY && import->branch_action != BRANCH_DETACHED)
		repo_import_say(import, lines, "'%s' is left as it is: %s",
				branch_name(import->own.branch), repo_import_obstacle(import));
	if (!import->commits_edits && !oid_is_null(&import->edits_commit))
		repo_import_say(
			import, lines,
			"the last one is new, and has the resolution of the sync's conflicts");
	if (import->branch_action == BRANCH_REWRITTEN && !import->keeps_out)
		repo_import_say(import, lines, "the session's changes arrive uncommitted");
	if (import->to_branch)
		repo_import_say(import, lines, "your checkout stays as it is");
	else if (import->keeps_out && !import->nested_out)
		repo_import_say(import, lines,
				"the session ended on %s'%s', so your checkout stays as it is",
				import->own.branch ? "" : "a detached ",
				branch_name(import->own.branch));
}
