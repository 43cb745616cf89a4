/*
 * Landing the resolution of a conflict together with the git commits that had the conflict.
 *
 * A sync keeps the agent's commits through a conflict by taking their lines, and leaves the markers
 * in the files. Those commits alone would drop the project's lines, so they never land without one
 * more commit, which gives those files the content that they have in the session.
 *
 * NOTE_UNRESOLVED has "/HEAD/PATH" for each such file. HEAD is the merge base's, so an entry ends
 * when the commits land, and counts again after an undo.
 */
#include "history/edits.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* Appends the files in which a sync onto `base` took the agent's lines, as git names them. */
static void list_settled(const struct repo_import *import, const struct oid *base,
			 struct strings *paths)
{
	AUTO_FREE char *head = format("/%s", base->hex);
	AUTO_FREE char *dir =
		*import->repo->work_tree ? path_join(head, import->repo->work_tree) : xstrdup(head);

	list_each (entry, session_note(import->source.session, NOTE_UNRESOLVED))
		if (path_within(*entry, dir))
			strings_add(paths, path_within(*entry, dir));
}

void repo_import_note_settled(const struct repo_import *import, const struct strings *settled,
			      const struct oid *head, struct session *session)
{
	AUTO(strings) paths = { 0 }, entries = { 0 };

	list_settled(import, &import->base.head, &paths);
	strings_extend(&paths, settled);
	strings_extend(&entries, session_note(session, NOTE_UNRESOLVED));
	list_each (path, &paths) {
		AUTO_FREE char *whole = path_join(import->repo->work_tree, *path);

		strings_adopt(&entries, format("/%s/%s", head->hex, whole));
	}
	strings_sort(&entries);
	session_set_note(session, NOTE_UNRESOLVED, &entries);
}

static int list_marked(const struct repo_import *import, const struct session *session,
		       const struct oid *base, struct strings *paths, struct error *err)
{
	AUTO(strings) settled = { 0 };
	AUTO(view) files = { 0 };
	int r = stack_view(session->project, &session_tree(session, "project")->own, &files, err);

	if (r < 0)
		return r;
	list_settled(import, base, &settled);
	list_each (path, &settled) {
		AUTO_FREE char *whole = path_join(import->repo->work_tree, *path);
		struct version file;

		if (view_find(&files, whole, &file) == 0 && S_ISREG(file.mode) &&
		    text_has_markers(&file) > 0)
			strings_add(paths, *path);
	}
	return 0;
}

/* Without these, `git stash` or `git checkout FILE` would settle a conflict, unnoticed. */
int repo_import_list_conflicts(const struct repo_import *import, const struct session *session,
			       const struct oid commits[3], struct buffer *entries,
			       struct buffer *range, struct error *err)
{
	const struct merger *merger = &import->merger;
	AUTO(deltas) ours = { 0 }, theirs = { 0 }, base = { 0 };
	struct deltas *found[] = { &base, &ours, &theirs };
	AUTO(strings) paths = { 0 }, earlier = { 0 };
	int r = list_marked(import, session, &commits[1], &paths, err);

	if (r < 0 || !paths.len)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		struct oid tree;

		if (tree_of(merger->odb, &commits[i], &tree, err) < 0 ||
		    tree_find(merger, &tree, &paths, found[i], err) < 0)
			return error_result(err);
	}
	range_include_blobs(range, &base);
	list_settled(import, &commits[0], &earlier);
	list_each (their, &theirs) {
		const struct delta *our = deltas_find(&ours, their->path);
		/* The base of an earlier sync's conflict is gone, and any other would hide it. */
		const struct delta *old = strings_contain(&earlier, their->path)
						  ? NULL
						  : deltas_find(&base, their->path);

		if (our)
			index_info_add_conflict(
				entries, merger->hash, their->path,
				(struct blob[]){ old ? old->new : (struct blob){ 0 }, our->new,
						 their->new });
	}
	return 0;
}

/* Appends those that the commits still change, and the names to which the agent has moved them. */
static void list_at_risk(const struct repo_import *import, const struct history_import *importer,
			 struct strings *paths)
{
	AUTO(strings) settled = { 0 };

	list_settled(import, &import->base.head, &settled);
	list_each (path, &settled) {
		AUTO_FREE char *whole = path_join(import->repo->work_tree, *path);
		const struct change *change = changes_find(importer->changes, whole);
		const char *moved = change && change->renamed ? path_within(change->renamed->path,
									    import->repo->work_tree)
							      : NULL;

		if (!deltas_find(&import->net, *path))
			continue;
		strings_add(paths, *path);
		if (moved)
			strings_add(paths, moved);
	}
	strings_sort(paths);
}

/* Only the project's own repository gets git commits of ours, and only of selected changes. */
static int check_can_land(const struct repo_import *import, const struct history_import *importer,
			  const struct strings *paths, struct error *err)
{
	AUTO(strings) stuck = { 0 };
	AUTO(buffer) list = { 0 };

	list_each (path, paths) {
		const struct change *change = changes_find(importer->changes, *path);

		if (strings_contain(&import->unseen, *path) &&
		    (*import->repo->work_tree ||
		     (change && !selection_has(importer->selection, change))))
			strings_add(&stuck, *path);
	}
	if (!stuck.len)
		return 0;
	add_paths(&list, import->repo->work_tree, &stuck);
	stop(err, "the session's git commits lack the resolution of a conflict in%s", list.data);
	err->code = ERROR_FIX_INSIDE;
	return hint(err, "resolve it and commit that with git");
}

int repo_import_check_resolution(const struct repo_import *import,
				 const struct history_import *importer, struct error *err)
{
	AUTO(strings) paths = { 0 };

	list_at_risk(import, importer, &paths);
	return check_can_land(import, importer, &paths, err);
}

int repo_import_commit_resolution(const struct repo_import *import,
				  const struct history_import *importer, bool sign, struct oid *tip,
				  struct error *err)
{
	AUTO(strings) paths = { 0 };
	AUTO(buffer) message = { 0 };

	if (import->to_branch || *import->repo->work_tree)
		return 0;
	list_at_risk(import, importer, &paths);
	if (!paths.len)
		return 0;
	buffer_add_text(&message, "Resolve the conflicts in");
	add_path_list(&message, &paths);
	return repo_import_commit_edits(import, importer, &paths, message.data, sign, tip, err);
}
