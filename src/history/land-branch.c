/*
 * Putting all of a session's work on a branch, without the user's uncommitted edits.
 *
 * The work is first made into a line of commits that ends in exactly what the diff shows. The
 * import then goes on as if the agent had made that line on the branch, so held paths, replays,
 * signing and undo need nothing of their own.
 *
 * The merge base stays where it is, so the diff goes on showing the whole branch. The session
 * remembers where the line ended, and its next commit only adds to the line, even if the agent has
 * amended or rebased meanwhile. So the branch can always be pushed without force.
 */
#include "history/edits.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* An entry of NOTE_GIT_BRANCHES: "TIP LINE SESSION [BASE] BRANCH". */
struct landed {
	struct oid tip;	 /* where the commit left the branch */
	struct oid line; /* the end of the line, before it was replayed or signed */
	struct oid base; /* the merge base's HEAD at that time, or null */
	bool is_own;	 /* not of the session that this one was forked from */
	const char *branch;
};

static bool parse_landed(const char *entry, const struct session *session, struct landed *landed)
{
	const char *rest = oid_parse(entry, &landed->tip);

	rest = rest && *rest ? oid_parse(rest + 1, &landed->line) : NULL;
	if (!rest || !*rest)
		return false;
	landed->is_own = skip_prefix(rest + 1, session->id.text);
	landed->branch = strrchr(rest, ' ') + 1;
	rest = strchrnul(rest + 1, ' ');
	if (!*rest || !oid_parse(rest + 1, &landed->base))
		landed->base = (struct oid){ 0 };
	return true;
}

void repo_import_remember_branch(const struct repo_import *import, struct session *session)
{
	AUTO(strings) entries = { 0 };

	if (!import->to_branch || oid_is_null(&import->tip))
		return;
	strings_extend(&entries, session_note(session, NOTE_GIT_BRANCHES));
	strings_adopt(&entries,
		      format("%s %s %s %s %s", import->tip.hex, import->own.head.hex,
			     session->id.text, import->base.head.hex, import->own.branch));
	session_set_note(session, NOTE_GIT_BRANCHES, &entries);
}

const char *session_landed_branch(const struct session *session)
{
	struct landed landed;

	list_each_reverse (entry, session_note(session, NOTE_GIT_BRANCHES))
		if (parse_landed(*entry, session, &landed) && landed.is_own)
			return landed.branch;
	return NULL;
}

/* Returns 1 if a sync has moved the session onto the branch, since a commit left it at `tip`. */
static int has_synced_past(const struct repo_import *import, const struct oid *tip,
			   const struct oid *now, struct error *err)
{
	int r = is_ancestor(&import->merger.git, tip, &import->base.head, err);

	if (r <= 0)
		return r;
	return is_ancestor(&import->merger.git, &import->base.head, now, err);
}

/*
 * Returns 1 if a rollback has taken the session back past the sync that brought it `base`. To
 * continue such a line would revert the project's commits since.
 */
static int has_gone_back(const struct repo_import *import, const struct oid *base,
			 struct error *err)
{
	if (oid_is_null(base) || oid_equal(base, &import->base.head))
		return 0;
	return is_ancestor(&import->merger.git, &import->base.head, base, err);
}

/*
 * An entry counts only while the branch has its tip, so an undo need not remove it. `git` must have
 * the line's commits.
 */
static int find_earlier_line(const struct repo_import *import, const struct git *git,
			     const char *branch, struct oid *line, struct error *err)
{
	const struct session *session = import->source.session;
	const struct oid now = refs_find(&import->project, branch);
	struct landed landed;

	list_each_reverse (entry, session_note(session, NOTE_GIT_BRANCHES)) {
		AUTO(oids) ids = { 0 };
		int r;

		if (!parse_landed(*entry, session, &landed) || !streq(landed.branch, branch))
			continue;
		*list_push(&ids) = landed.tip;
		*list_push(&ids) = landed.line;
		r = keep_present(git, &ids, err);
		if (r < 0)
			return r;
		if (!oids_have(&ids, &landed.tip) || !oids_have(&ids, &landed.line))
			continue;
		r = is_ancestor(&import->merger.git, &landed.tip, &now, err);
		if (r < 0)
			return r;
		if (r == 0)
			continue;
		r = has_gone_back(import, &landed.base, err);
		if (r < 0)
			return r;
		if (r > 0)
			continue;
		r = has_synced_past(import, &landed.tip, &now, err);
		if (r == 0)
			*line = landed.line;
		return r;
	}
	return 0;
}

int history_find_landed(struct history *history, const char *branch, struct oid *start,
			struct oid *landed, struct error *err)
{
	struct repo_import *import = history_import_top(history->importer);
	int r;

	*landed = (struct oid){ 0 };
	if (!import || !branch || oid_is_null(&import->base.head))
		return 0;
	*start = import->base.head;
	r = find_earlier_line(import, &(struct git){ .dir = import->path }, branch, landed, err);
	import->joins_own_work = !oid_is_null(landed);
	return r;
}

/* The line that is being made. */
struct line {
	struct repo_import *import;
	const struct history_import *importer;
	struct users_edits users;
	struct revisions commits; /* the agent's */
	struct oid start;	  /* the branch has all up to here; null for a new line */
	struct oid tip;
};

static void line_release(struct line *line)
{
	users_edits_release(&line->users);
	revisions_release(&line->commits);
}

/* A rebase or an amendment keeps a commit's author, date and message. */
static bool take_twin(struct revisions *earlier, const struct revision *commit)
{
	list_each (other, earlier) {
		if (!other->landed && streq(other->author, commit->author) &&
		    streq(other->message, commit->message)) {
			other->landed = true;
			return true;
		}
	}
	return false;
}

int repo_import_mark_twins(struct repo_import *import, struct error *err)
{
	AUTO(revisions) gained = { 0 };
	AUTO(buffer) range = { 0 };
	int r;

	range_include(&range, &import->onto);
	range_exclude(&range, &import->base.head);
	r = revisions_read(&gained, &import->merger.git, &range, err);
	if (r < 0)
		return r;
	list_each (commit, &import->branch_commits)
		commit->landed |= take_twin(&gained, commit);
	return 0;
}

/*
 * Adds a commit that gives the files which `commit` changes the content that they have there. A
 * merge would conflict, since the line may have later edits that the agent had not committed.
 */
static int append_commit(struct line *line, struct revision *commit, struct error *err)
{
	const struct merger *merger = &line->import->merger;
	AUTO(deltas) changes = { 0 }, edits = { 0 };
	AUTO(oids) parents = { 0 };
	struct oid before, clean;
	int r = users_edits_remove(&line->users, &commit->tree, &clean, err);

	if (r < 0)
		return wrap(err, "in commit %.10s", commit->id.hex);
	r = tree_of(merger->odb, &line->tip, &before, err);
	if (r < 0)
		return r;
	r = diff_trees(merger->odb, &before, &clean, &changes, err);
	if (r < 0)
		return r;
	list_each (change, &changes)
		if (deltas_find(&commit->deltas, change->path))
			deltas_add(&edits, change->path, change->old, change->new);
	if (!edits.len)
		return 0;
	r = tree_edit(merger, &before, &edits, &commit->replayed_tree, err);
	if (r < 0)
		return r;
	*list_push(&parents) = line->tip;
	r = revision_write(merger, commit, &parents, false, err);
	line->tip = commit->replayed;
	return r;
}

/* The trees for merging a commit of the project into the line, whose own side is `theirs`. */
static int find_sides(const struct line *line, const struct oid *commit, struct three_trees *trees,
		      struct error *err)
{
	const struct merger *merger = &line->import->merger;
	struct oid fork = { 0 };
	int r = git_id(&merger->git, GIT_IO(.may_say_no = true), &fork, err, "merge-base",
		       line->tip.hex, commit->hex);

	if (r < 0)
		return r;
	r = tree_of(merger->odb, &fork, &trees->base, err);
	if (r < 0)
		return r;
	r = tree_of(merger->odb, commit, &trees->ours, err);
	if (r < 0)
		return r;
	return tree_of(merger->odb, &line->tip, &trees->theirs, err);
}

/*
 * Merges a commit of the project that the session has got by a sync, or by the agent's own merge.
 * `git log -p` shows nothing of a merge and `git rebase` drops it, so it holds no work. It keeps
 * the line's side of a conflict, and the resolution follows as a change.
 */
static int append_merge(struct line *line, const struct oid *commit, struct error *err)
{
	const struct merger *merger = &line->import->merger;
	AUTO_FREE char *message = format("Merge commit '%.10s'", commit->hex);
	AUTO(settlement) settlement = { text_merge_for_session };
	AUTO(oids) parents = { 0 };
	struct three_trees trees = { 0 };
	struct oid tree;
	int r = is_ancestor(&merger->git, commit, &line->tip, err);

	if (r != 0)
		return r < 0 ? r : 0;
	r = find_sides(line, commit, &trees, err);
	if (r < 0)
		return r;
	line->users.settlement = &settlement;
	r = users_edits_merge(&line->users, trees, &tree, err);
	line->users.settlement = NULL;
	if (r < 0)
		return r;
	*list_push(&parents) = line->tip;
	*list_push(&parents) = *commit;
	return commit_as_user(merger, &tree, &parents, message, false, &line->tip, err);
}

/* Merges the parents of one of the agent's commits that are the project's. */
static int append_merges(struct line *line, const struct revision *commit, struct error *err)
{
	list_each (parent, &commit->parents)
		if (!revisions_find(&line->commits, parent) && append_merge(line, parent, err) < 0)
			return error_result(err);
	return 0;
}

/*
 * Others may have merged some of the session's new base into the branch, which is at `now`. The
 * line merges those commits first, so that what follows is only what the branch lacks.
 */
static int catch_up(struct line *line, const struct oid *now, struct error *err)
{
	const struct repo_import *import = line->import;
	AUTO(buffer) output = { 0 };
	struct fields ids;
	struct oid shared;
	int r;

	if (oid_equal(now, &line->tip) || oid_is_null(&import->base.head))
		return 0;
	r = git_run(&import->merger.git, GIT_IO(.output = &output, .may_say_no = true), err,
		    "merge-base", "--all", now->hex, import->base.head.hex,
		    oid_is_null(&import->own.head) ? NULL : import->own.head.hex);
	if (r < 0)
		return r;
	ids = fields_of(&output);
	while (oid_parse(fields_take(&ids, '\n') ?: "", &shared))
		if (append_merge(line, &shared, err) < 0)
			return error_result(err);
	return 0;
}

static int extend_line(struct line *line, struct error *err)
{
	AUTO(revisions) earlier = { 0 };
	AUTO(buffer) range = { 0 };
	int r;

	range_include(&range, &line->tip);
	range_exclude(&range, &line->import->base.head);
	r = revisions_read(&earlier, &line->import->merger.git, &range, err);
	if (r < 0)
		return r;
	r = append_merge(line, &line->import->base.head, err);
	if (r < 0)
		return r;
	list_each (commit, &line->commits) {
		r = append_merges(line, commit, err);
		if (r < 0)
			return r;
		if (commit->parents.len > 1 || take_twin(&earlier, commit))
			continue;
		r = append_commit(line, commit, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int begin_line(struct line *line, struct error *err)
{
	const struct revision *head = revisions_find(&line->commits, &line->import->own.head);
	int r = users_edits_remove_from_commits(&line->users, &line->commits, err);

	line->tip = head ? head->replayed : line->import->own.head;
	return r;
}

static int finish_line(struct line *line, struct error *err)
{
	const struct merger *merger = &line->import->merger;
	const struct oid *head = &line->users.committed;
	AUTO_FREE char *usual =
		format("Add the work of session %s", line->importer->changeset->session->name);
	AUTO(oids) parents = { 0 };
	struct oid before, tree;
	int r = tree_of(merger->odb, &line->tip, &before, err);

	if (r < 0)
		return r;
	r = tree_with_work(&line->users, head, head, &before, &tree, err);
	if (r < 0 || oid_equal(&before, &tree))
		return r;
	*list_push(&parents) = line->tip;
	return commit_as_user(merger, &tree, &parents, line->importer->landing.message ?: usual,
			      false, &line->tip, err);
}

static int make_line(struct line *line, const struct oid *now, struct error *err)
{
	const struct repo_import *import = line->import;
	AUTO(buffer) range = { 0 };
	int r;

	range_include(&range, &import->own.head);
	range_exclude_all(&range, &import->former);
	r = revisions_read(&line->commits, &import->merger.git, &range, err);
	if (r < 0)
		return r;
	r = users_edits_read(&line->users, import, line->importer, &line->commits, err);
	if (r < 0)
		return r;
	r = oid_is_null(&line->tip) ? 0 : catch_up(line, now, err);
	if (r < 0)
		return r;
	line->start = line->tip;
	r = oid_is_null(&line->tip) ? begin_line(line, err) : extend_line(line, err);
	if (r < 0)
		return r;
	return finish_line(line, err);
}

/* The agent's own commits may have the user's edits, so no ref is to keep them. */
static void forget_agents_branch(struct repo_import *import)
{
	list_each (ref, &import->own)
		if (streq(ref->name, repo_import_target(import)))
			ref->id = refs_find(&import->base, ref->name);
	free(take(&import->own.branch));
	deltas_release(&import->merger.absorbed_edits);
	strings_release(&import->absorbed);
	strings_release(&import->unseen);
	deltas_release(&import->net);
}

int repo_import_land_on_branch(struct repo_import *import, const struct history_import *importer,
			       const char *branch, struct error *err)
{
	const struct oid now = refs_find(&import->project, branch);
	AUTO(line) line = { .import = import, .importer = importer };
	int r = find_earlier_line(import, &import->merger.git, branch, &line.tip, err);

	if (r < 0)
		return r;
	r = repo_import_check_resolution(import, importer, err);
	if (r < 0)
		return r;
	r = make_line(&line, &now, err);
	if (r < 0)
		return r;

	forget_agents_branch(import);
	import->to_branch = true;
	import->own.branch = xstrdup(branch);
	import->own.head = line.tip;
	import->from =
		oid_is_null(&line.start) && !oid_is_null(&now) ? import->base.head : line.start;
	r = diff_trees(import->merger.odb, &import->base.head, &line.tip, &import->net, err);
	if (r < 0)
		return r;
	r = repo_import_read_commits(import, err);
	if (r < 0)
		return r;
	return repo_import_choose_action(import, importer, err);
}
