/*
 * Bringing the agent's worktrees home. The project gets no checkout of one, but a branch with its
 * commits, and one more commit for what the agent had not committed.
 */
#include "history/import.h"
#include "session/config/rebuildable.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

#define NAME_ATTEMPTS 1000

static int make_snapshots_dir(struct homecoming *home, struct error *err)
{
	AUTO_FD int dir = -1;

	if (home->snapshots)
		return 0;
	home->snapshots = path_join(home->scratch, "snapshots");
	home->source.snapshots = home->snapshots;
	dir = open_or_make_dir(AT_FDCWD, home->snapshots);
	return dir < 0 ? fail(err, -dir, "cannot make '%s'", quote(home->snapshots)) : 0;
}

int homecoming_snapshot(struct homecoming *home, const struct landing *landing, struct error *err)
{
	const struct layout *layout = &landing->survey.layout;

	list_each (worktree, &layout->worktrees) {
		struct worktree_import *import;
		int r;

		if (worktree->repo != home->repo)
			continue;
		import = list_push(&home->worktrees);
		import->worktree = worktree;
		r = make_snapshots_dir(home, err);
		/* The agent's own file could lead git to a config of its choice. */
		if (r >= 0)
			r = homecoming_pin_file(home, landing, worktree->git_dir, "commondir",
						"../..\n", err);
		if (r >= 0)
			r = source_snapshot(&home->source, layout, worktree,
					    home->config.excludes_file, &import->snapshot, err);
		if (r < 0)
			return wrap(err, "the worktree '%s'", quote(worktree->path));
	}
	return 0;
}

bool homecoming_has_worktree_on(const struct homecoming *home, const char *ref)
{
	list_each (import, &home->worktrees)
		if (import->snapshot.branch && streq(import->snapshot.branch, ref))
			return true;
	return false;
}

/* A detached worktree's branch is named after the session and the worktree. */
static char *wanted_branch(const struct worktree_import *import, const char *session)
{
	char *name;

	if (import->snapshot.branch)
		return xstrdup(import->snapshot.branch);
	name = format(BRANCHES "%s-%.100s", session, path_name(import->worktree->path));
	for (char *c = name + strlen(BRANCHES); *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_')
			*c = '-';
	return name;
}

/* Whether this commit has another use for the branch. */
static bool is_spoken_for(const struct homecoming *home, const struct worktree_import *import,
			  const char *branch)
{
	if (streq(branch, homecoming_target(home)))
		return true;
	list_each (other, &home->worktrees)
		if (other != import && streq(branch, other->branch ?: other->snapshot.branch ?: ""))
			return true;
	return false;
}

/* 1 if the branch is free, or can be moved forward to `tip` without harm to a checkout. */
static int can_take(const struct homecoming *home, const char *branch, const struct oid *tip,
		    struct error *err)
{
	const struct oid now = refs_find(&home->project, branch);
	int r;

	if (oid_is_null(&now))
		return !refs_clash(&home->project, branch);
	r = is_ancestor(&home->merger.git, &now, tip, err);
	if (r <= 0)
		return r;
	r = branch_is_checked_out(&home->merger.git, branch, err);
	return r < 0 ? r : !r;
}

/* 1 if the worktree only has a commit checked out that the session began with. */
static int is_unused(const struct homecoming *home, const struct worktree_snapshot *snapshot,
		     struct error *err)
{
	AUTO(buffer) range = { 0 };
	AUTO(oids) added = { 0 };
	int r;

	if (oid_is_null(&snapshot->tip))
		return 1;
	if (snapshot->branch) {
		const struct oid before = refs_find(&home->base, snapshot->branch);

		return oid_equal(&before, &snapshot->tip);
	}
	range_include(&range, &snapshot->tip);
	range_exclude_all(&range, &home->former);
	r = list_commits(&home->merger.git, &range, &added, err);
	return r < 0 ? r : !added.len;
}

/* "feature/x" cannot be made beside a branch "feature", with any ending. */
static char *numbered(const char *wanted, unsigned int number, const struct refs *project)
{
	char *name = number == 1 ? xstrdup(wanted) : format("%s-%u", wanted, number);
	char *slash = name + strlen(BRANCHES);

	if (number > 1 && refs_clash(project, name))
		while ((slash = strchr(slash, '/')))
			*slash = '-';
	return name;
}

static int name_branch(const struct homecoming *home, const struct landing *landing,
		       struct worktree_import *import, struct error *err)
{
	AUTO_FREE char *wanted = wanted_branch(import, landing->changeset->session->name);
	const struct oid *tip = &import->snapshot.tip;
	int r = is_unused(home, &import->snapshot, err);

	free(take(&import->branch));
	for (unsigned int number = 1; r == 0 && number <= NAME_ATTEMPTS; number++) {
		AUTO_FREE char *branch = numbered(wanted, number, &home->project);
		const struct oid now = refs_find(&home->project, branch);

		/* An earlier commit of this session may have brought the same work. */
		r = is_ancestor(&home->merger.git, tip, &now, err);
		if (r || is_spoken_for(home, import, branch))
			continue;
		r = can_take(home, branch, tip, err);
		if (r > 0)
			import->branch = take(&branch);
	}
	if (r == 0)
		return stop(err, "there is no free branch name like '%s'", branch_name(wanted));
	return r < 0 ? r : 0;
}

int homecoming_name_branches(struct homecoming *home, const struct landing *landing,
			     struct error *err)
{
	int r = 0;

	for (size_t i = 0; r >= 0 && i < home->worktrees.len; i++)
		r = name_branch(home, landing, &home->worktrees.at[i], err);
	return r;
}

/* The first commit on the way down from `id` that the agent did not make. */
static struct oid find_start(const struct homecoming *home, struct oid id)
{
	const struct revision *revision;

	while ((revision = revisions_find(&home->aside, &id)))
		id = revision->parents.len ? revision->parents.at[0] : (struct oid){ 0 };
	return id;
}

/* Returns whether any file is. */
static bool say_left_out(const struct homecoming *home, const struct worktree_import *import,
			 struct strings *lines)
{
	AUTO(patterns) rebuildable = { 0 };
	AUTO(strings) paths = { 0 };

	if (!worktree_dir(import->worktree))
		homecoming_say(home, lines, "the files of the worktree '%s' are gone",
			       quote(import->worktree->path));
	rebuildable_load(&rebuildable, &(struct strings){ 0 });
	list_each (path, &import->snapshot.left_out) {
		bool is_dir = has_suffix(*path, "/");
		AUTO_FREE char *name = xstrndup(*path, strlen(*path) - is_dir);

		if (!rebuildable_kind(&rebuildable, name, is_dir))
			strings_add(&paths, *path);
	}
	homecoming_say_paths(home, lines, &paths,
			     "no branch takes these in '%s', so they stay in the session:",
			     quote(import->worktree->path));
	return paths.len;
}

int describe_worktrees(struct history *history, struct homecoming *home, struct error *err)
{
	list_each (import, &home->worktrees) {
		struct history_worktree *shown;
		int r;

		history->leaves_work |= say_left_out(home, import, &history->notices);
		if (!import->branch)
			continue;
		import->start = find_start(home, import->snapshot.tip);
		shown = list_push(&history->worktrees);
		shown->path = xstrdup(import->worktree->path);
		shown->branch = xstrdup(import->branch + strlen(BRANCHES));
		r = diff_trees(&home->merger.git, home->merger.hash, &import->start,
			       &import->snapshot.tip, &shown->changes, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int write_worktree_patches(const struct homecoming *home, struct buffer *out, struct error *err)
{
	list_each (import, &home->worktrees) {
		int r;

		if (!import->branch)
			continue;
		buffer_format(out, "In the worktree %s:\n", quote(import->worktree->path));
		r = write_patch_between(&home->merger.git, home->merger.hash, &import->start,
					&import->snapshot.tip, NULL, out, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int plan_worktrees(struct history *history, struct homecoming *home, struct error *err)
{
	list_each (import, &home->worktrees) {
		struct worktree_snapshot *snapshot = &import->snapshot;
		bool has_edits = !oid_equal(&snapshot->tip, &snapshot->head);
		struct oid now;
		int r = 0;

		say_left_out(home, import, &history->report);
		if (import->branch)
			r = homecoming_avoid_purged(home, history->landing, false, &snapshot->tip,
						    err);
		if (r >= 0)
			r = name_branch(home, history->landing, import, err);
		if (r < 0)
			return r;
		if (!import->branch)
			continue;
		now = refs_find(&home->project, import->branch);
		update_move(&home->update, import->branch, &now, &snapshot->tip);
		homecoming_say(home, &history->report, "the branch '%s' has the work in '%s'%s",
			       branch_name(import->branch), quote(import->worktree->path),
			       has_edits ? "; its last commit is what was uncommitted" : "");
	}
	return 0;
}
