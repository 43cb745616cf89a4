/* Moving a session's refs into a new git directory, on top of the project's present history. */
#include "history/import.h"
#include "session/git/import.h"
#include "session/ops/checkpoint.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define RESCUE_BRANCH "before-sync"

static const char furnish_script[] =
	"cd /scratch\n"
	"git update-ref --no-deref -m 'session sync' --stdin <refs\n"
	"if read -r branch <branch; then git symbolic-ref HEAD \"$branch\"; fi\n"
	"while read -r stash; do\n"
	"git update-ref --create-reflog -m \"$(git show -s --format=%s $stash)\" refs/stash $stash\n"
	"done <stashes\n"
	"if [ -s entries ]; then git update-index -z --index-info <entries; fi";

struct move {
	struct history *history;
	struct homecoming *home;
	const struct repo *repo; /* in the new tree */
	struct refs fresh;	 /* the project's, as they were frozen */
	const char *branch;	 /* where the session is to be; NULL for detached */
	struct oid tip;
	/* The script's inputs, and the objects that they need. */
	struct buffer refs, stashes, entries, range;
};

static void move_release(struct move *move)
{
	refs_release(&move->fresh);
	buffer_release(&move->refs);
	buffer_release(&move->stashes);
	buffer_release(&move->entries);
	buffer_release(&move->range);
}

static void set_ref(struct move *move, const char *name, const struct oid *id)
{
	if (oid_is_null(id))
		return;
	buffer_format(&move->refs, "update %s %s\n", name, id->hex);
	range_include(&move->range, id);
}

static bool is_free(const struct refs *refs, const char *name)
{
	const struct oid id = refs_find(refs, name);

	return oid_is_null(&id) && !refs_clash(refs, name);
}

static void rescue(struct move *move, const char *why)
{
	const struct homecoming *home = move->home;
	AUTO_FREE char *name = xstrdup(BRANCHES RESCUE_BRANCH);

	for (int number = 2; !is_free(&home->own, name) || !is_free(&move->fresh, name); number++) {
		free(name);
		name = format("%s%s-%d", BRANCHES, RESCUE_BRANCH, number);
	}
	set_ref(move, name, &home->own.head);
	homecoming_say(
		home, &move->history->report,
		"%s, so its changes are uncommitted now; the branch '%s' has the old commits", why,
		branch_name(name));
}

static int replay_line(struct move *move, struct error *err)
{
	struct landing *landing = move->history->landing;
	struct homecoming *home = move->home;
	AUTO(replay) replay = { .merger = &home->merger, .line = &home->line };
	AUTO_FREE char *why = NULL;
	int r;

	home->from = replay.from = home->base.head;
	replay.onto = move->fresh.head;
	r = homecoming_aim(home, landing, replay.onto, err);
	replay.in_place = homecoming_is_ahead(home);
	if (r >= 0)
		r = replay_run(&replay, &home->own.head, err);
	if (r < 0)
		return r;
	move->tip = replay.tip;
	aliases_add_line(&landing->aliases, &home->line);
	if (replay.stuck) {
		why = format("commit %.10s conflicts with the project's", replay.stuck->id.hex);
		rescue(move, why);
	}
	return 0;
}

static int choose_tip(struct move *move, struct error *err)
{
	const struct homecoming *home = move->home;
	bool same_branch = refs_same_branch(&home->own, &home->base);
	int r = 0;

	move->branch = same_branch ? move->fresh.branch : home->own.branch;
	move->tip = home->own.head;
	if (oid_equal(&move->fresh.head, &home->base.head))
		return 0;
	if (same_branch || oid_is_null(&home->from))
		r = is_ancestor(&home->merger.git, &home->base.head, &home->own.head, err);
	if (r)
		return r < 0 ? r : replay_line(move, err);
	if (same_branch) {
		move->tip = move->fresh.head;
		rescue(move, "the session had rewritten the project's commits");
	} else {
		homecoming_say(
			home, &move->history->report,
			"'%s' does not lead on from your branch, whose new changes are uncommitted there",
			branch_name(home->own.branch));
	}
	return 0;
}

/* Where the project has changed a file, what the agent staged of it would take that back. */
static int list_staged(struct move *move, struct error *err)
{
	const struct homecoming *home = move->home;
	AUTO(deltas) moved = { 0 }, kept = { 0 };
	int r = diff_trees(&home->merger.git, home->merger.hash, &home->own.head, &move->tip,
			   &moved, err);

	list_each (delta, &home->staged) {
		if (deltas_find(&moved, delta->path))
			continue;
		deltas_add(&kept, delta->path, delta->old, delta->new);
		index_info_add(&move->entries, home->merger.hash, delta->path, &delta->new);
	}
	range_include_blobs(&move->range, &kept);
	return r;
}

/* A worktree's index fits the commit that it is on, so its branch must not move under it. */
static void list_worktrees(struct move *move)
{
	const struct homecoming *home = move->home;

	list_each (worktree, &home->worktrees) {
		range_include(&move->range, &worktree->snapshot.head);
		range_include(&move->range, &worktree->snapshot.index);
	}
	list_each (ref, &home->own)
		if (homecoming_has_worktree_on(home, ref->name) && !homecoming_keeps(home, ref) &&
		    !streq(ref->name, move->branch ?: ""))
			set_ref(move, ref->name, &ref->id);
}

static int list_notes(struct move *move, struct error *err)
{
	const struct homecoming *home = move->home;

	list_each (ref, &home->own) {
		struct oid merged;
		int r;

		if (!homecoming_keeps_notes(home, ref))
			continue;
		r = homecoming_merge_notes(home, move->history->landing, ref, &move->fresh, &merged,
					   err);
		if (r < 0)
			return r;
		set_ref(move, ref->name, &merged);
	}
	return 0;
}

static int list_inputs(struct move *move, struct error *err)
{
	const struct homecoming *home = move->home;
	AUTO(deltas) entries = { 0 };
	AUTO(oids) tips = { 0 };
	int r = diff_trees(&home->merger.git, home->merger.hash, &move->fresh.head, &move->tip,
			   &entries, err);

	list_each (entry, &entries)
		index_info_add(&move->entries, home->merger.hash, entry->path, &entry->new);
	set_ref(move, move->branch ?: "HEAD", &move->tip);
	list_each (ref, &home->own)
		if (homecoming_keeps(home, ref) && !streq(ref->name, homecoming_target(home)) &&
		    !streq(ref->name, move->branch ?: ""))
			set_ref(move, ref->name, &ref->id);
	list_each_reverse (stash, &home->own.stashes) {
		if (homecoming_keeps_stash(home, stash)) {
			range_include(&move->stashes, stash);
			range_include(&move->range, stash);
		}
	}
	list_worktrees(move);
	refs_tips(&move->fresh, &tips);
	if (r >= 0)
		r = list_staged(move, err);
	if (r >= 0)
		r = list_notes(move, err);
	if (r >= 0)
		r = keep_present(&home->merger.git, &tips, err);
	range_exclude_all(&move->range, &tips);
	return r;
}

static int write_inputs(const struct move *move, struct error *err)
{
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, move->home->scratch);
	AUTO_FREE char *branch = move->branch ? format("%s\n", move->branch) : xstrdup("");
	int r = dir < 0 ? dir :
		layer_put(dir, "sync/branch", branch, strlen(branch)) ?:
		layer_put(dir, "sync/refs", move->refs.data, move->refs.len) ?:
		layer_put(dir, "sync/stashes", move->stashes.data, move->stashes.len) ?:
		layer_put(dir, "sync/entries", move->entries.data, move->entries.len);

	return r < 0 ? fail(err, -r, "cannot write to '%s'", quote(move->home->scratch)) : 0;
}

static int import(const struct move *move, const struct tree *tree, struct error *err)
{
	const struct landing *landing = move->history->landing;
	const struct homecoming *home = move->home;
	const struct view *own = &layout_sides(&landing->survey.layout, home->repo)->own;
	int upper = layer_open(landing->project, tree->own.at[0], err);
	AUTO_FD int dir = upper < 0 ? upper : layer_open_dir(upper, own, move->repo->common_dir);

	if (dir < 0)
		return fail(err, -dir, "cannot write to the session's git directory");
	return import_range(&home->merger.git, &move->range, home->scratch, dir, err)
		       ?: homecoming_import_lfs(home, landing, dir, err);
}

static int move_repo(struct move *move, const struct session *session, struct error *err)
{
	const struct tree *tree = session_tree(session, repo_tree_name(move->repo));
	const struct source source = { session,	    move->repo,	 &tree->base,
				       &tree->base, &tree->base, NULL };
	AUTO_FREE char *inputs = path_join(path_name(move->home->scratch), "sync");

	return source_refs(&source, &move->fresh, NULL, err) ?: choose_tip(move, err) ?:
	       list_inputs(move, err) ?: write_inputs(move, err) ?: import(move, tree, err) ?:
	       furnish_git_tree(session, move->repo, move->history->landing->scratch, inputs,
				furnish_script, err);
}

static int move_repos(struct history *history, const struct session *session,
		      const struct layout *fresh, struct error *err)
{
	list_each (home, &history->landing->homecomings) {
		AUTO(move) move = { .history = history, .home = home };
		int r = 0;

		move.repo = repos_find(&fresh->repos, home->repo->work_tree);
		if (move.repo)
			r = move_repo(&move, session, err);
		else if (!home->repo->is_new)
			r = stop(err,
				 "'%s' is no longer a repository, and the session has work in it",
				 quote(home->path));
		if (r < 0)
			return r;
	}
	return 0;
}

/* What only the session has, and no list of changes does, as paths in each of the two trees. */
static void list_carried(const struct layout *old, const struct layout *fresh,
			 struct strings paths[SURVEYED_TREES])
{
	list_each (repo, &old->repos) {
		if (repos_find(&fresh->repos, repo->work_tree) || !repo->is_new)
			continue;
		strings_add(&paths[repo->tree], repo->git_dir);
		strings_adopt(&paths[TREE_PROJECT], path_join(repo->work_tree, ".git"));
	}
	list_each (worktree, &old->worktrees) {
		strings_add(&paths[worktree->repo->tree], worktree->git_dir);
		if (worktree_dir(worktree) && worktree->tree.kind < SURVEYED_TREES)
			strings_add(&paths[worktree->tree.kind], worktree_dir(worktree));
	}
	strings_extend(&paths[TREE_PROJECT], &old->strays);
}

/* Copies them whole from the session as it was. */
static int carry(struct project *project, const struct view *old, const struct strings *paths,
		 struct tree *tree, struct error *err)
{
	const struct sides whole = { .own = *old };
	AUTO(changes) files = { 0 };
	int r;

	if (!tree || !paths->len)
		return 0;
	r = changes_within(&whole, paths, &files, err);
	if (r < 0)
		return r;
	return changes_push_layer(&files, NULL, KEEP_TIMES, project, &tree->own, err);
}

static int carry_all(const struct layout *old, const struct layout *fresh, struct session *session,
		     struct error *err)
{
	struct strings paths[SURVEYED_TREES] = { 0 };
	int r;

	list_carried(old, fresh, paths);
	r = carry(session->project, &old->files.own, &paths[TREE_PROJECT],
		  session_tree(session, "project"), err);
	if (r >= 0)
		r = carry(session->project, &old->git.own, &paths[TREE_GIT],
			  session_tree(session, "git"), err);
	for (size_t i = 0; i < SURVEYED_TREES; i++)
		strings_release(&paths[i]);
	return r;
}

/* The new base no longer leads to them, so they would pass for commits of the agent's. */
static void note_purged(const struct landing *landing, struct session *session)
{
	AUTO(strings) ids = { 0 };

	list_each (home, &landing->homecomings)
		homecoming_list_purged(home, &ids);
	strings_sort(&ids);
	session_set_note(session, NOTE_PURGED, &ids);
}

int history_sync(struct history *history, struct session *session, const struct frozen *frozen,
		 struct error *err)
{
	const struct landing *landing = history->landing;
	AUTO(layout) fresh = { 0 };
	int r = landing_require_readable(landing, err);

	if (r >= 0)
		r = frozen_set_git_tree(frozen, session, err);
	if (r >= 0)
		r = layout_read(&fresh, session, err);
	if (r >= 0)
		r = move_repos(history, session, &fresh, err);
	if (r >= 0)
		r = carry_all(&landing->survey.layout, &fresh, session, err);
	if (r < 0)
		return r;
	note_purged(landing, session);
	list_each (dir, &landing->ignored)
		if (repos_find(&fresh.repos, *dir))
			strings_adopt(
				&history->report,
				format("the ignored repository '%s' has the project's commits "
				       "again; the checkpoint " BEFORE_SYNC " has the session's",
				       quote(*dir)));
	if (landing->survey.reconfigured)
		strings_add(&history->report,
			    "git's config and hooks in the session are the project's again");
	return 0;
}
