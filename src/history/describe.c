/* What a review must show of a history: its commits, its held paths, and notices. */
#include "history/edits.h"
#include "session/config/policy.h"
#include "session/diff/patch.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* A stash is shown as one commit, though git keeps it as two or three. */
static bool is_part_of_stash(const struct repo_import *import, const struct revision *revision)
{
	list_each (id, &import->own.stashes) {
		const struct revision *stash = revisions_find(&import->other_commits, id);

		for (size_t i = 1; stash && i < stash->parents.len; i++)
			if (oid_equal(&stash->parents.at[i], &revision->id))
				return skip_prefix(revision->message, "index on ") ||
				       skip_prefix(revision->message, "untracked files on ");
	}
	return false;
}

static void list_revisions(struct history *history, const struct repo_import *import,
			   const struct revisions *revisions)
{
	list_each (revision, revisions)
		if (!revision->landed && !is_part_of_stash(import, revision))
			*list_push(&history->commits) = (struct history_commit){
				.id = revision->id,
				.author = person_name(revision->author),
				.subject = revision_subject(revision),
				.repository = xstrdup(import->repo->work_tree),
				.in_other_ref = revisions == &import->other_commits,
			};
}

static mode_t file_mode(const struct blob *blob)
{
	return blob->mode == MODE_GITLINK ? S_IFDIR : blob->mode;
}

/* Whether a submodule's commit is imported too, on top of the base's, and so is checked itself. */
static bool is_checked_in_submodule(const struct history_import *importer, const char *path,
				    const struct oid *commit)
{
	AUTO(error) unknown = { 0 };

	list_each (import, &importer->repos)
		if (streq(import->repo->work_tree, path))
			return revisions_find(&import->branch_commits, commit) &&
			       is_ancestor(&import->merger.git, &import->base.head, commit,
					   &unknown) > 0;
	return false;
}

bool delta_is_held(const struct history_import *importer, const struct changes *changes,
		   const char *path, const struct delta *delta)
{
	const struct policy *policy = importer->policy;
	const struct change *change = changes_find(changes, path);
	enum path_class class =
		policy_judge_change(policy, path, file_mode(&delta->old), file_mode(&delta->new))
			.class;

	/* Another commit of a submodule can have another version of a named file. */
	if (delta->new.mode == MODE_GITLINK) {
		if (policy_names(policy, path) &&
		    !is_checked_in_submodule(importer, path, &delta->new.id))
			return true;
	} else if (!change && delta->old.mode && delta->new.mode &&policy_may_name(policy, path)) {
		return true;
	}
	return class == PATH_HELD || class == PATH_HIDDEN ||
	       (change && change->class == CHANGE_HELD);
}

static void find_held_in(struct history *history, const struct repo_import *import,
			 const struct changes *changes, const struct deltas *deltas)
{
	list_each (delta, deltas) {
		AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);

		if (delta_is_held(history->importer, changes, path, delta))
			strings_adopt(&history->held, take(&path));
	}
}

static void find_held(struct history *history, const struct repo_import *import)
{
	const struct changes *changes =
		&changeset_project_tree(history->importer->changeset)->changes;
	bool any_new = false, any_merge = false;

	list_each (revision, &import->branch_commits) {
		any_new |= !revision->landed;
		any_merge |= revision->parents.len != 1;
		if (!revision->landed)
			find_held_in(history, import, changes, &revision->deltas);
	}
	/* The commit that -m is to make has these, and no changed file asks for their approval. */
	list_each (delta, &import->tracking)
		if (import->commits_edits && !changes_find(changes, delta->path) &&
		    delta_is_held(history->importer, changes, delta->path, delta))
			strings_add(&history->held, delta->path);
	/* A stash or a side branch replaces no file, so it cannot throw away the user's work. */
	list_each (revision, &import->other_commits)
		find_held_in(history, import, &(struct changes){ 0 }, &revision->deltas);
	/* A merge can bring back an old version, and then shows no change of its own. */
	if ((any_new && any_merge) || import->upstream.len)
		find_held_in(history, import, changes, &import->net);
}

/* What a commit would do with the branch and the files. */
static void describe_landing(struct history *history, const struct repo_import *import)
{
	const struct history_import *importer = history->importer;
	AUTO_FREE char *branch =
		importer->is_commit ? NULL : repo_import_choose_branch(import, importer);

	if (branch) {
		repo_import_say(import, &history->notices,
				"a commit puts the work on the branch '%s'", branch_name(branch));
		history->branch = xstrdup(skip_prefix(branch, BRANCHES));
		return;
	}
	if (!importer->unfinished)
		repo_import_describe(import, &history->notices);
	if (import->commits_edits)
		repo_import_say(import, &history->notices, "the uncommitted edits become a commit");
	describe_absorbed(import, importer, &history->notices);
	repo_import_say_paths(import, &history->notices, &import->unseen,
			      "the commits have other content than the diff shows for");
}

static bool is_in_tree(const struct change *change, const struct delta *entry, enum hash_kind hash)
{
	if (!entry || !entry->new.mode)
		return !change->new.mode;
	return has_content(&change->new) &&
	       git_mode(change->new.mode) ==
		       entry->new.mode &&version_is_blob(&change->new, hash, &entry->new.id);
}

/* Lists the held changes that an earlier commit has put on the branch. */
static int find_released(struct history *history, struct error *err)
{
	const struct history_import *importer = history->importer;
	const struct repo_import *import = history_import_top(importer);
	const char *branch = session_landed_branch(importer->changeset->session);
	AUTO(strings) held = { 0 };
	AUTO(deltas) found = { 0 };
	struct oid tip, tree;
	int r;

	if (!branch || !history->branch || !streq(branch + strlen(BRANCHES), history->branch))
		return 0;
	list_each (change, importer->changes)
		if (change->class == CHANGE_HELD && !change_is_ignored(change) &&
		    change_has_content(change))
			strings_add(&held, change->path);
	tip = refs_find(&import->project, branch);
	if (!held.len || oid_is_null(&tip))
		return 0;
	strings_sort(&held);
	r = tree_of(import->merger.odb, &tip, &tree, err);
	if (r < 0)
		return r;
	r = tree_find(&import->merger, &tree, &held, &found, err);
	if (r < 0)
		return r;
	list_each (path, &held)
		if (is_in_tree(changes_find(importer->changes, *path), deltas_find(&found, *path),
			       import->merger.hash))
			strings_add(&history->released, *path);
	return 0;
}

static void describe_loose_files(struct history *history, struct strings *lines)
{
	const struct history_import *importer = history->importer;
	AUTO(strings) paths = { 0 };
	struct buffer line = { 0 };

	list_each (tree, &importer->changeset->session->now.trees) {
		if (tree->kind >= SCANNED_TREES)
			continue;
		list_each (path, &importer->scan.trees[tree->kind].loose) {
			AUTO_FREE char *whole = path_join(tree->path, *path);

			strings_add(&paths, path_within(whole, importer->project->path) ?: whole);
		}
	}
	if (!paths.len)
		return;
	buffer_add_text(
		&line,
		"no commit takes these files in git's directories, so they stay in the session:");
	add_path_list(&line, &paths);
	strings_adopt(lines, line.data);
	history->leaves_work = true;
}

void describe_left_behind(struct history *history)
{
	list_each (import, &history->importer->repos) {
		describe_worktree_leftovers(history, import, &history->report);
		describe_untracked(history, import, &history->report);
	}
	describe_loose_files(history, &history->report);
}

static void describe_scan(struct history *history)
{
	const struct history_import *importer = history->importer;
	struct strings *notices = &history->notices;

	if (importer->problem)
		strings_adopt(notices, format("the session's history cannot be read: %s",
					      importer->problem));
	if (importer->unfinished)
		strings_adopt(notices,
			      format("the session is in the middle of %s", importer->unfinished));
	if (importer->scan.reconfigured)
		strings_add(notices, "changes to git's config and hooks stay in the session");
	list_each (dir, &importer->ignored)
		strings_adopt(notices,
			      format("the repository '%s' is ignored, and arrives only with "
				     "its files, by '--ignored'",
				     quote(*dir)));
	list_each (dir, &importer->ignored)
		history->leaves_work |= !repos_find(&importer->scan.layout.repos, *dir)->is_new;
	list_each (entry, &importer->scan.layout.strays)
		strings_adopt(notices,
			      format("'%s' leads to no repository, and stays in the session",
				     quote(*entry)));
	list_each (dir, &importer->scan.layout.removed) {
		AUTO_FREE char *entry = path_join(*dir, ".git");

		strings_adopt(notices, format("the session has removed '%s', but yours stays",
					      quote(entry)));
	}
}

int history_describe(struct history *history, struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	list_each (import, &importer->repos) {
		list_revisions(history, import, &import->branch_commits);
		list_revisions(history, import, &import->other_commits);
		find_held(history, import);
		describe_landing(history, import);
		describe_staged(history, import);
		describe_purged(import, &history->notices);
		describe_notes(import, &history->notices);
		describe_worktree_leftovers(history, import, &history->notices);
		r = describe_worktrees(history, import, err);
		if (r < 0)
			return r;
	}
	strings_sort(&history->held);
	describe_scan(history);
	describe_loose_files(history, &history->notices);
	return find_released(history, err);
}

int history_patches(const struct history *history, struct buffer *out, struct error *err)
{
	if (!history->importer)
		return 0;
	list_each (import, &history->importer->repos) {
		int r = write_worktree_patches(import, out, err);

		if (r < 0)
			return r;
		r = write_notes_patches(import, out, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int show_path_in(const struct repo_import *import, const struct revisions *revisions,
			const char *path, struct buffer *patches, struct error *err)
{
	list_each (revision, revisions) {
		const struct oid parent =
			revision->parents.len ? revision->parents.at[0] : (struct oid){ 0 };
		int r;

		if (revision->landed || !deltas_find(&revision->deltas, path))
			continue;
		buffer_format(patches, "commit %s\n", revision->id.hex);
		r = write_patch_between(&import->merger.git, import->merger.hash, &parent,
					&revision->id, path, patches, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int history_show_path(const struct history *history, const char *path, struct buffer *patches,
		      struct error *err)
{
	if (!history->importer)
		return 0;
	list_each (import, &history->importer->repos) {
		const char *inner = path_within(path, import->repo->work_tree);
		int r;

		if (!inner)
			continue;
		r = show_path_in(import, &import->branch_commits, inner, patches, err);
		if (r < 0)
			return r;
		r = show_path_in(import, &import->other_commits, inner, patches, err);
		if (r < 0)
			return r;
	}
	return 0;
}
