/*
 * Advancing a session's merge base after a commit, so that the next commit brings only new work.
 *
 * Work that went to a branch which the user is not on counts as landed too. Suppose that the agent
 * commits a file on "feat", and the user then switches to "feat" and removes the file. The next
 * commit must not add the file again. So the merge base moves to the agent's last commit, as if
 * the session had begun there.
 */
#include "history/import.h"
#include "session/git/branch.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* Whether the project has the agent's commits on the branch that the agent made them on. */
static bool has_landed(const struct repo_import *import)
{
	if (import->to_branch)
		return false;
	return !import->keeps_out || (!import->nested_out && import->branch_action <= BRANCH_STAY);
}

static int push_changes(const struct history_import *importer, const struct changes *changes,
			const struct selection *selection, struct stack *added, struct error *err)
{
	struct stack *base = &changeset_project_tree(importer->changeset)->tree->base;
	int r;

	if (!selection_has_any(selection, changes))
		return 0;
	r = changes_push_layer(changes, selection, KEEP_TIMES, importer->project, base, err);
	if (r < 0)
		return r;
	stack_push(added, base->at[0]);
	return 0;
}

/* Puts the committed versions of these paths on the merge base. `paths` end with NULs. */
static int accept_from_git(const struct repo_import *import, const struct history_import *importer,
			   const struct buffer *paths, struct stack *added, struct error *err)
{
	AUTO_FREE char *root_path = path_join(import->scratch, "committed");
	AUTO_FREE char *work_tree = path_join(root_path, import->repo->work_tree);
	AUTO_FD int root = open_or_make_dir(AT_FDCWD, root_path);
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, work_tree);
	AUTO(git) git = git_copy(&import->merger.git);
	AUTO(selection) files = { 0 };
	AUTO(changes) changes = { 0 };
	int r;

	if (root < 0 || dir < 0)
		return fail(err, root < 0 ? -root : -dir, "cannot make '%s'", quote(work_tree));
	r = git_run(&git, GIT_IO(), err, "read-tree", import->own.head.hex);
	if (r < 0)
		return r;

	git.unfiltered = true;
	git.dir = work_tree;
	git_set(&git, "GIT_DIR", import->repository->git_dir);
	git_set(&git, "GIT_WORK_TREE", work_tree);
	r = git_run(&git, GIT_IO(.input = paths), err, "checkout-index", "-z", "--stdin");
	if (r < 0)
		return r;

	r = changes_between(&changes, &(struct view){ 0 }, &(struct view){ &root, 1, 1 }, err);
	if (r < 0)
		return r;
	list_each (change, &changes)
		selection_set(&files, &changes, change, has_content(&change->new));
	return push_changes(importer, &changes, &files, added, err);
}

/* Uncommitted edits stay changes of the session, because the agent may commit them later. */
static int accept_committed_files(const struct repo_import *import,
				  const struct history_import *importer, struct stack *added,
				  struct error *err)
{
	AUTO(selection) clean = { 0 };
	AUTO(buffer) edited = { 0 };
	int r;

	list_each (delta, &import->net) {
		AUTO_FREE char *path = path_join(import->repo->work_tree, delta->path);
		const struct change *change = changes_find(importer->changes, path);
		struct version unchanged;

		if (delta->new.mode == MODE_GITLINK)
			continue;
		if (change && version_is_blob(&change->new, import->merger.hash, &delta->new.id)) {
			selection_set(&clean, importer->changes, change, true);
			continue;
		}
		/* A hidden file, or one outside a sparse checkout, must not look deleted. */
		view_find(import->merger.files, path, &unchanged);
		if (delta->new.mode && (change || has_content(&unchanged)))
			buffer_add(&edited, delta->path, strlen(delta->path) + 1);
	}
	selection_complete(&clean, importer->changes);
	r = push_changes(importer, importer->changes, &clean, added, err);
	if (r < 0 || !edited.len)
		return r;
	return accept_from_git(import, importer, &edited, added, err);
}

/* Takes one repository's refs and indexes out of the layer that is to go on the merge base. */
static int drop_refs(const struct repo *repo, const struct history_import *importer,
		     struct error *err)
{
	int layer = layer_open(importer->project, importer->ref_layers[repo->tree], err);

	if (layer < 0)
		return layer;
	list_each (change, &importer->scan.trees[repo->tree].state) {
		const struct repo *owner =
			git_scan_owner(&importer->scan, repo->tree, change->path);
		AUTO_FD int parent = -1;
		int r;

		if (S_ISDIR(change->new.mode) || !streq(owner->common_dir, repo->common_dir))
			continue;
		parent = tree_open_parent(layer, change->path);
		if (parent < 0 && tree_absent(parent))
			continue;
		r = parent < 0 ? parent : tree_remove(parent, path_name(change->path));
		if (r < 0)
			return fail(err, -r, "cannot remove the copy of '%s'", quote(change->path));
	}
	return 0;
}

/* Remembers which merge bases are now for another branch, and which layers made them so. */
static void note_other_branches(const struct history_import *importer, const struct stack *added)
{
	struct session *session = importer->changeset->session;
	AUTO(strings) work_trees = { 0 }, layers = { 0 };

	list_each (import, &importer->repos)
		if (import->keeps_out && (has_landed(import) || import->was_kept_out))
			strings_add(&work_trees, import->repo->work_tree);
	if (work_trees.len) {
		strings_extend(&layers, session_note(session, NOTE_GIT_OTHER_BRANCH_LAYERS));
		list_each (layer, added)
			strings_add(&layers, layer->text);
	}
	session_set_note(session, NOTE_GIT_OTHER_BRANCH, &work_trees);
	session_set_note(session, NOTE_GIT_OTHER_BRANCH_LAYERS, &layers);
}

int history_accept(struct history *history, struct stack *stacked, struct error *err)
{
	struct history_import *importer = history->importer;
	AUTO(stack) added = { 0 };
	int r = 0;

	if (!importer)
		return 0;
	list_each (import, &importer->repos) {
		if (!has_landed(import))
			r = drop_refs(import->repo, importer, err);
		else if (import->keeps_out)
			r = accept_committed_files(import, importer, &added, err);
		if (r < 0)
			break;
	}
	list_each (import, &importer->repos) {
		struct id *layer = &importer->ref_layers[import->repo->tree];
		struct tree *tree =
			session_tree(importer->changeset->session, repo_tree_name(import->repo));

		if (r < 0 || !*layer->text || !has_landed(import))
			continue;
		stack_push(&tree->base, *layer);
		stack_push(&added, take(layer));
	}
	/* After a failure too, so that the caller can take the layers off again. */
	list_each_reverse (layer, &added)
		stack_push(stacked, *layer);
	if (r < 0)
		return r;
	note_other_branches(importer, &added);
	list_each (import, &importer->repos)
		repo_import_remember_branch(import, importer->changeset->session);
	session_set_note(importer->changeset->session, NOTE_GIT_SAVED_EDITS,
			 &importer->saved_edits);
	return 0;
}

static bool user_is_on_base_branch(const struct session *session, const struct repo *repo)
{
	const struct tree *tree = session_tree(session, repo_tree_name(repo));
	AUTO_FREE char *path = path_join(session->project->path, repo->work_tree);
	AUTO_REPOSITORY *repository = repository_at(path);
	AUTO_FREE char *begun = stack_branch(session, repo, &tree->base);
	AUTO_FREE char *now = repository ? host_branch(repository) : NULL;

	return streq(begun ?: "", now ?: "");
}

int history_prepare_sync(struct session *session, struct error *err)
{
	const struct strings *work_trees = session_note(session, NOTE_GIT_OTHER_BRANCH);
	AUTO(layout) layout = { 0 };
	AUTO(stack) layers = { 0 };
	bool is_elsewhere = false;
	int r;

	if (!work_trees->len)
		return 0;
	r = layout_read(&layout, session, err);
	if (r < 0)
		return r;
	list_each (repo, &layout.repos)
		if (strings_contain(work_trees, repo->work_tree))
			is_elsewhere |= !user_is_on_base_branch(session, repo);

	list_each (tree, &session->now.trees)
		list_each (layer, &tree->base)
			if (strings_contain(session_note(session, NOTE_GIT_OTHER_BRANCH_LAYERS),
					    layer->text))
				stack_push(&layers, *layer);
	if (is_elsewhere)
		snapshot_unstack(&session->now, &layers);
	session_set_note(session, NOTE_GIT_OTHER_BRANCH, NULL);
	session_set_note(session, NOTE_GIT_OTHER_BRANCH_LAYERS, NULL);
	return 0;
}
