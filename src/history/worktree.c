/*
 * Importing the agent's worktrees. The project gets no checkout of a worktree, but a branch with
 * its commits, and one more commit for what the agent had not committed.
 */
#include "history/import.h"
#include "session/config/rebuildable.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

static int make_snapshots_dir(struct repo_import *import, struct error *err)
{
	AUTO_FD int dir = -1;

	if (import->snapshots)
		return 0;
	import->snapshots = path_join(import->scratch, "snapshots");
	import->source.snapshots = import->snapshots;
	dir = open_or_make_dir(AT_FDCWD, import->snapshots);
	return dir < 0 ? fail(err, -dir, "cannot make '%s'", quote(import->snapshots)) : 0;
}

int repo_import_snapshot(struct repo_import *import, const struct history_import *importer,
			 struct error *err)
{
	const struct layout *layout = &importer->scan.layout;

	list_each (found, &layout->worktrees) {
		struct worktree_import *worktree;
		int r;

		if (found->repo != import->repo)
			continue;
		worktree = list_push(&import->worktrees);
		worktree->found = found;
		r = make_snapshots_dir(import, err);
		if (r < 0)
			return r;
		/* The agent's own "commondir" could lead git to a config of the agent's choice. */
		r = repo_import_put_file(import, importer, found->git_dir, "commondir", "../..\n",
					 err);
		if (r < 0)
			return r;
		r = source_snapshot(&import->source, layout, found, import->config.excludes_file,
				    &worktree->snapshot, err);
		if (r < 0)
			return wrap(err, "the worktree '%s'", quote(found->path));
	}
	return 0;
}

bool repo_import_has_worktree_on(const struct repo_import *import, const char *ref)
{
	list_each (worktree, &import->worktrees)
		if (worktree->snapshot.branch && streq(worktree->snapshot.branch, ref))
			return true;
	return false;
}

/* A detached worktree's branch is named after the session and the worktree. */
static char *wanted_branch(const struct worktree_import *worktree, const char *session)
{
	char *name;

	if (worktree->snapshot.branch)
		return xstrdup(worktree->snapshot.branch);
	name = format(BRANCHES "%s-%.100s", session, path_name(worktree->found->path));
	for (char *c = name + strlen(BRANCHES); *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_')
			*c = '-';
	return name;
}

/* Whether the agent's last branch or another worktree needs this name. */
static bool is_reserved(const struct repo_import *import, const struct worktree_import *worktree,
			const char *branch)
{
	if (streq(branch, repo_import_target(import)))
		return true;
	list_each (other, &import->worktrees)
		if (other != worktree && streq(branch, other->branch ?: other->snapshot.branch ?: ""))
			return true;
	return false;
}

/*
 * Returns 1 if the branch is free, or can move to `tip` without harm to a checkout. A branch only
 * gains commits, except that a commit which this session made of uncommitted edits is replaced.
 */
static int can_take(const struct repo_import *import, const struct history_import *importer,
		    const char *branch, const struct oid *tip, struct error *err)
{
	const struct oid now = refs_find(&import->project, branch);
	struct oid below = now;
	int r;

	if (oid_is_null(&now))
		return !refs_clash(&import->project, branch);
	recall_saved_edits(importer, &now, &below);
	r = is_ancestor(&import->merger.git, &below, tip, err);
	if (r <= 0)
		return r;
	r = branch_is_checked_out(&import->merger.git, branch, err);
	return r < 0 ? r : !r;
}

/* 1 if the worktree only has a commit checked out that the session began with. */
static int is_unused(const struct repo_import *import, const struct worktree_snapshot *snapshot,
		     struct error *err)
{
	AUTO(buffer) range = { 0 };
	AUTO(oids) added = { 0 };
	int r;

	if (oid_is_null(&snapshot->tip))
		return 1;
	if (snapshot->branch) {
		const struct oid before = refs_find(&import->base, snapshot->branch);

		return oid_equal(&before, &snapshot->tip);
	}
	range_include(&range, &snapshot->tip);
	range_exclude_all(&range, &import->former);
	r = list_commits(&import->merger.git, &range, &added, err);
	return r < 0 ? r : !added.len;
}

/*
 * The name to try at this attempt, such as "feature/x-2". If a branch "feature" is in the way, the
 * name is "feature-x-2".
 */
static char *numbered(const char *wanted, unsigned int number, const struct refs *project)
{
	char *name = number == 1 ? xstrdup(wanted) : format("%s-%u", wanted, number);
	char *slash = name + strlen(BRANCHES);

	if (number > 1 && refs_clash(project, name))
		while ((slash = strchr(slash, '/')))
			*slash = '-';
	return name;
}

/* Sets the worktree's `branch`, or leaves it NULL if the project has all of the work. */
static int name_branch(const struct repo_import *import, const struct history_import *importer,
		       struct worktree_import *worktree, struct error *err)
{
	AUTO_FREE char *wanted = wanted_branch(worktree, importer->changeset->session->name);
	const struct oid *tip = &worktree->snapshot.tip;
	int r = is_unused(import, &worktree->snapshot, err);

	free(take(&worktree->branch));
	if (r != 0)
		return r < 0 ? r : 0;
	for (unsigned int number = 1; number <= NAME_ATTEMPTS; number++) {
		AUTO_FREE char *branch = numbered(wanted, number, &import->project);
		const struct oid now = refs_find(&import->project, branch);

		/* An earlier commit of this session may have brought the same work. */
		r = is_ancestor(&import->merger.git, tip, &now, err);
		if (r != 0)
			return r < 0 ? r : 0;
		if (is_reserved(import, worktree, branch))
			continue;
		r = can_take(import, importer, branch, tip, err);
		if (r < 0)
			return r;
		if (r > 0) {
			worktree->branch = take(&branch);
			return 0;
		}
	}
	return stop(err, "there is no free branch name like '%s'", branch_name(wanted));
}

int repo_import_name_branches(struct repo_import *import, const struct history_import *importer,
			      struct error *err)
{
	list_each (worktree, &import->worktrees) {
		int r = name_branch(import, importer, worktree, err);

		if (r < 0)
			return r;
	}
	return 0;
}

/* The first commit on the way down from `id` that the agent did not make. */
static struct oid find_start(const struct repo_import *import, struct oid id)
{
	const struct revision *revision;

	while ((revision = revisions_find(&import->other_commits, &id)))
		id = revision->parents.len ? revision->parents.at[0] : (struct oid){ 0 };
	return id;
}

/* Sorts the paths that no commit has into somebody's work, and what can be made again. */
static void sort_left_out(const struct worktree_snapshot *snapshot, struct strings *work,
			  struct strings *rebuildable)
{
	AUTO(patterns) patterns = { 0 };

	rebuildable_load(&patterns, &(struct strings){ 0 });
	list_each (path, &snapshot->left_out) {
		bool is_dir = has_suffix(*path, "/");
		AUTO_FREE char *name = xstrndup(*path, strlen(*path) - is_dir);
		enum rebuildable kind = rebuildable_kind(&patterns, name, is_dir);

		if (kind != REBUILDABLE_CACHE)
			strings_add(kind ? rebuildable : work, *path);
	}
	/* A repository may have commits of the agent's, even among build output. */
	strings_extend(work, &snapshot->repositories);
	strings_sort(work);
}

void describe_worktree_leftovers(struct history *history, const struct repo_import *import,
				 struct strings *lines)
{
	list_each (worktree, &import->worktrees) {
		AUTO(strings) work = { 0 }, rebuildable = { 0 };
		const char *path = worktree->found->path;

		if (!worktree_dir(worktree->found))
			repo_import_say(import, lines, "the files of the worktree '%s' are gone",
					quote(path));
		sort_left_out(&worktree->snapshot, &work, &rebuildable);
		repo_import_say_paths(
			import, lines, &work,
			"no branch takes these in '%s', so they stay in the session:", quote(path));
		repo_import_say_paths(
			import, lines, &rebuildable,
			"no branch takes the packages and build output in '%s':", quote(path));
		history->leaves_work |= work.len > 0;
	}
}

int describe_worktrees(struct history *history, struct repo_import *import, struct error *err)
{
	list_each (worktree, &import->worktrees) {
		struct history_worktree *shown;
		int r;

		if (!worktree->branch)
			continue;
		worktree->start = find_start(import, worktree->snapshot.tip);
		shown = list_push(&history->worktrees);
		shown->path = xstrdup(worktree->found->path);
		shown->branch = xstrdup(worktree->branch + strlen(BRANCHES));
		r = diff_trees(import->merger.odb, &worktree->start, &worktree->snapshot.tip,
			       &shown->changes, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int history_worktree_patch(const struct history *history, const struct history_worktree *shown,
			   const char *path, struct buffer *out, struct error *err)
{
	list_each (import, &history->importer->repos)
		list_each (worktree, &import->worktrees)
			if (worktree->branch && streq(worktree->found->path, shown->path))
				return write_patch_between(&import->merger.git, import->merger.hash,
							   &worktree->start,
							   &worktree->snapshot.tip, path, out, err);
	return 0;
}

size_t history_count_worktree_files(const struct history *history)
{
	size_t count = 0;

	list_each (worktree, &history->worktrees)
		count += worktree->changes.len;
	return count;
}

int write_worktree_patches(const struct repo_import *import, struct buffer *out, struct error *err)
{
	list_each (worktree, &import->worktrees) {
		int r;

		if (!worktree->branch)
			continue;
		buffer_format(out, "In the worktree %s:\n", quote(worktree->found->path));
		r = write_patch_between(&import->merger.git, import->merger.hash, &worktree->start,
					&worktree->snapshot.tip, NULL, out, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static void report_branch(struct history *history, const struct repo_import *import,
			  const struct worktree_import *worktree, bool has_edits)
{
	const char *own = worktree->snapshot.branch;

	repo_import_say(import, &history->report,
			"the branch '%s' has the work of the agent's worktree '%s'%s",
			branch_name(worktree->branch), quote(path_name(worktree->found->path)),
			has_edits ? "; its last commit is what was uncommitted" : "");
	if (own && !streq(own, worktree->branch))
		repo_import_say(import, &history->report,
				"'%s' is left as it is: it has other commits, or is in use",
				branch_name(own));
	repo_import_suggest(import, history, "merge", worktree->branch + strlen(BRANCHES),
			    "brings it into your checkout");
}

int plan_worktrees(struct history *history, struct repo_import *import, struct error *err)
{
	struct history_import *importer = history->importer;

	list_each (worktree, &import->worktrees) {
		struct worktree_snapshot *snapshot = &worktree->snapshot;
		bool has_edits = !oid_equal(&snapshot->tip, &snapshot->head);
		struct oid now;
		int r;

		if (worktree->branch) {
			r = repo_import_avoid_purged(import, importer, false, &snapshot->tip, err);
			if (r < 0)
				return r;
		}
		r = name_branch(import, importer, worktree, err);
		if (r < 0)
			return r;
		if (!worktree->branch)
			continue;
		now = refs_find(&import->project, worktree->branch);
		update_move(&import->update, worktree->branch, &now, &snapshot->tip);
		if (has_edits)
			remember_saved_edits(importer, &snapshot->tip, &snapshot->head);
		report_branch(history, import, worktree, has_edits);
	}
	return 0;
}
