/*
 * Taking the user's uncommitted edits out of the agent's branches and index, before a sync.
 *
 * The new base may not have those edits, and nothing would then show that they were the user's. So
 * this never stops. A commit also loses the agent's lines that cannot be parted from them, which
 * the session's files still have.
 */
#include "history/edits.h"
#include "session/merge/text.h"
#include "session/util/text.h"

static int keep_committed(const struct buffer *edited, const struct buffer *committed,
			  const struct buffer *agents, struct buffer *result, struct error *err)
{
	return text_merge_for_session(edited, agents, committed, result, err);
}

/* The edits were made on the base's HEAD, so a branch that leads on from elsewhere has none. */
static int read_commits(const struct repo_import *import, struct revisions *commits,
			struct error *err)
{
	const struct git *git = &import->merger.git;
	AUTO(buffer) range = { 0 };
	AUTO(oids) published = { 0 };
	int r;

	if (import->branch_commits.len &&
	    (oid_is_null(&import->from) || oid_equal(&import->from, &import->base.head)))
		range_include(&range, &import->own.head);
	list_each (ref, &import->own) {
		if (skip_prefix(ref->name, "refs/remotes/"))
			*list_push(&published) = ref->id;
		if (!skip_prefix(ref->name, BRANCHES) || !repo_import_keeps(import, ref) ||
		    repo_import_has_worktree_on(import, ref->name))
			continue;
		r = is_ancestor(git, &import->base.head, &ref->id, err);
		if (r < 0)
			return r;
		if (r > 0)
			range_include(&range, &ref->id);
	}
	if (!range.len)
		return 0;
	r = published.len ? keep_present(git, &published, err) : 0;
	if (r < 0)
		return r;
	range_exclude_all(&range, &published);
	range_exclude_all(&range, &import->former);
	return revisions_read(commits, git, &range, err);
}

static void follow(const struct revisions *commits, struct oid *id)
{
	const struct revision *commit = revisions_find(commits, id);

	if (commit)
		*id = commit->replayed;
}

static bool is_removed(const struct users_edits *users, const char *path)
{
	return deltas_find(&users->changes, path) && !deltas_find(&users->spared, path);
}

/* A replay has to allow only for the edits that the commits still have. */
static void forget_removed(const struct users_edits *users, struct repo_import *import)
{
	AUTO(deltas) absorbed = take(&import->merger.absorbed_edits);
	AUTO(deltas) staged = take(&import->staged);

	list_each (delta, &absorbed)
		if (deltas_find(&users->spared, delta->path))
			deltas_add(&import->merger.absorbed_edits, delta->path, delta->old,
				   delta->new);
	list_each (delta, &staged)
		if (!is_removed(users, delta->path))
			deltas_add(&import->staged, delta->path, delta->old, delta->new);
}

static void report_settled(struct history *history, const struct repo_import *import,
			   const struct users_edits *users)
{
	AUTO(strings) paths = { 0 };

	list_each (path, &users->settlement->paths)
		if (!deltas_find(&users->spared, *path))
			strings_add(&paths, *path);
	strings_sort(&paths);
	repo_import_say_paths(
		import, &history->report, &paths,
		"what its commits built on your uncommitted edits is uncommitted now, in");
}

static struct oid new_head(const struct repo_import *import)
{
	const struct strings *branch = session_note(import->source.session, NOTE_GIT_SYNC_WITH);

	return branch->len ? refs_find(&import->project, branch->at[0]) : import->project.head;
}

int history_remove_users_edits(struct history *history, struct error *err)
{
	struct repo_import *import = history_import_top(history->importer);
	AUTO(settlement) settlement = { keep_committed };
	AUTO(users_edits) users = { 0 };
	AUTO(revisions) commits = { 0 };
	struct oid head;
	int r;

	if (!import)
		return 0;
	r = read_commits(import, &commits, err);
	if (r < 0 || (!commits.len && !import->staged.len))
		return r;
	r = users_edits_read(&users, import, history->importer, &commits, err);
	if (r < 0 || (!users.changes.len && !users.inventory.staged.len))
		return r;
	head = new_head(import);
	r = users_edits_spare(&users, &head, err);
	if (r < 0)
		return r;
	users.settlement = &settlement;
	r = users_edits_remove_from_commits(&users, &commits, err);
	if (r < 0)
		return r;

	follow(&commits, &import->own.head);
	list_each (ref, &import->own)
		if (!repo_import_has_worktree_on(import, ref->name))
			follow(&commits, &ref->id);
	forget_removed(&users, import);
	report_settled(history, import, &users);
	return repo_import_read_commits(import, err);
}
