#include "session/git/freeze.h"

#include "git/rules.h"
#include "session/git/fsmonitor.h"
#include "session/git/gitdir-overlay.h"
#include "session/util/text.h"

/* A repository that changes under this many freezes in a row is taken as it is. */
#define FREEZE_ATTEMPTS 5

void frozen_release(struct frozen *frozen)
{
	base_release(&frozen->project);
	stack_release(&frozen->files);
	stack_release(&frozen->git);
	strings_release(&frozen->work_trees);
	strings_release(&frozen->stores);
	free(take(&frozen->git_path));
	strings_release(&frozen->alternates);
}

static int freeze_files(struct frozen *frozen, struct project *project, const struct rulebook *book,
			struct error *err)
{
	base_release(&frozen->project);
	return base_freeze(&frozen->project, project, "project", project->path, &book->project,
			   err);
}

/* Returns 1 if the result differs from what `frozen` had. */
static int freeze_git(struct frozen *frozen, struct project *project, const struct rulebook *book,
		      struct error *err)
{
	AUTO(stack) before = take(&frozen->git);
	AUTO(base) base = { 0 };
	int r = base_freeze(&base, project, "git", frozen->git_path, &book->git, err);

	if (r < 0)
		return r;
	frozen->git = take(&base.stack);
	return !before.len || !streq(before.at[0].text, frozen->git.at[0].text);
}

/*
 * Git goes first: files older than HEAD would look like the user's wish to revert a commit. A git
 * command that ran meanwhile may have left a ref without its objects, so a new state of git counts
 * only once it has been seen twice. One that has a gitdir overlay has been.
 */
static int freeze_both(struct frozen *frozen, const struct rulebook *book,
		       struct gitdir_overlay *overlay, struct error *err)
{
	int r = gitdir_overlay_gather(overlay, err);

	if (r < 0)
		return r;
	r = freeze_git(frozen, overlay->project, book, err);
	for (int attempt = 1; r > 0; attempt++) {
		r = freeze_files(frozen, overlay->project, book, err);
		if (r < 0 || gitdir_overlay_recall(overlay, frozen))
			return r;
		if (attempt < FREEZE_ATTEMPTS)
			r = freeze_git(frozen, overlay->project, book, err);
	}
	if (r < 0)
		return r;
	return gitdir_overlay_write(overlay, frozen, err);
}

static void find_nested(struct frozen *frozen, struct gitdir_overlay *overlay,
			const struct listing *listing, struct buffer *path)
{
	for (size_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];
		const struct listing *child = listing_child(listing, entry);
		const char *name = entry_name(listing, entry);

		if (!streq(name, ".git") && child) {
			size_t len = path_push(path, name);

			find_nested(frozen, overlay, child, path);
			buffer_resize(path, len);
		} else if (streq(name, ".git") && path->len) {
			strings_add(&frozen->work_trees, path->data);
			if (child)
				strings_adopt(&overlay->git_dirs, path_join(path->data, name));
		}
	}
}

static int gitdir_overlay_nested(struct frozen *frozen, const struct gitdir_overlay *top,
				 struct error *err)
{
	AUTO(gitdir_overlay)
	overlay = { top->project, top->repository, top->policy, .nested = true };
	AUTO(manifest) manifest = { 0 };
	AUTO(buffer) path = { 0 };
	int r = base_manifest(&frozen->project, overlay.project, &manifest, err);

	if (r < 0)
		return r;
	frozen->files = stack_copy(&frozen->project.stack);
	strings_add(&frozen->work_trees, "");
	find_nested(frozen, &overlay, &manifest.root, &path);
	if (!overlay.git_dirs.len)
		return 0;
	r = gitdir_overlay_gather(&overlay, err);
	if (r < 0)
		return r;
	frozen->stores = take(&overlay.stores);
	strings_extend(&frozen->alternates, &overlay.alternates);
	return gitdir_overlay_recall(&overlay, frozen)
		       ? 0
		       : gitdir_overlay_write(&overlay, frozen, err);
}

int freeze_project(struct frozen *frozen, struct project *project,
		   const struct repository *repository, const struct settings *settings,
		   void (*progress)(uint64_t done, uint64_t total), struct error *err)
{
	AUTO(gitdir_overlay) overlay = { .project = project, .repository = repository };
	AUTO(rulebook) book = { 0 };
	int r = rulebook_open(&book, project, repository, settings, err);

	if (r < 0)
		return r;
	book.project.progress = book.git.progress = progress;
	overlay.policy = book.policy;
	if (repository) {
		frozen->git_path = xstrdup(repository->common_dir);
		r = freeze_both(frozen, &book, &overlay, err);
	} else {
		r = freeze_files(frozen, project, &book, err);
	}
	if (r < 0)
		return r;
	frozen->alternates = take(&overlay.alternates);
	frozen->fsmonitor = overlay.fsmonitor;
	return gitdir_overlay_nested(frozen, &overlay, err);
}

static void remove_tree(struct session *session, struct tree *tree)
{
	struct trees *trees = &session->now.trees;
	AUTO(snapshot) removed = { 0 };

	*list_push(&removed.trees) = *tree;
	memmove(tree, tree + 1, (trees->at + --trees->len - tree) * sizeof(*tree));
}

/* Notes the layers of a stack that lie under its gitdir overlay. */
static void note_frozen(struct session *session, enum note_kind key, const struct frozen *frozen,
			const struct stack *stack)
{
	AUTO(strings) layers = { 0 };

	for (size_t i = 1 + frozen->from_commit; i < stack->len; i++)
		strings_add(&layers, stack->at[i].text);
	session_set_note(session, key, &layers);
}

static struct stack noted_frozen(const struct session *session, enum note_kind key)
{
	struct stack stack = { 0 };
	struct id id;

	list_each (layer, session_note(session, key))
		if (id_parse(*layer, &id))
			*list_push(&stack) = id;
	return stack;
}

int frozen_set_git_tree(const struct frozen *frozen, struct session *session, struct error *err)
{
	struct tree *old = session_tree(session, "git");

	if (old)
		remove_tree(session, old);
	note_frozen(session, NOTE_GIT_FROZEN, frozen, &frozen->git);
	note_frozen(session, NOTE_GIT_FROZEN_FILES, frozen,
		    frozen->stores.len ? &frozen->files : &(struct stack){ 0 });
	session_set_note(session, NOTE_GIT_STORES, &frozen->stores);
	session_set_note(session, NOTE_GIT_WORK_TREES, &frozen->work_trees);
	session_set_note(session, NOTE_GIT_ALTERNATES, &frozen->alternates);
	fsmonitor_note(session, frozen);
	if (!frozen->git_path)
		return 0;
	return session_add_tree(session, TREE_GIT, "git", frozen->git_path, frozen->git_path,
				&frozen->git, err);
}

int frozen_add_trees(const struct frozen *frozen, struct session *session, struct error *err)
{
	const char *path = session->project->path;
	int r = session_add_tree(session, TREE_PROJECT, "project", path, path, &frozen->files, err);

	if (r < 0)
		return r;
	return frozen_set_git_tree(frozen, session, err);
}

const struct strings *frozen_work_trees(const struct session *session)
{
	return session_note(session, NOTE_GIT_WORK_TREES);
}

void mounts_add_git(struct mounts *mounts, const struct session *session)
{
	AUTO(stack) frozen = noted_frozen(session, NOTE_GIT_FROZEN);
	AUTO(stack) files = noted_frozen(session, NOTE_GIT_FROZEN_FILES);

	list_each (store, session_note(session, NOTE_GIT_STORES)) {
		AUTO_FREE char *target = path_join(FROZEN_STORES_PATH, hash_text(*store).hex);

		mounts_add_view(mounts, session->project, &files, *store, target,
				"a nested repository's objects")
			->optional = true;
	}
	if (frozen.len)
		mounts_add_view(mounts, session->project, &frozen, "", FROZEN_GIT_PATH,
				"git's objects");
	list_each (store, session_note(session, NOTE_GIT_ALTERNATES))
		mounts_add(mounts, MOUNT_READ_ONLY, *store, NULL, "objects that git borrows")
			->optional = true;
}
