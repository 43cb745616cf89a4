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
#include "session/util/quote.h"
#include "session/util/text.h"

/* Appends the files in which a sync took the agent's lines, by their paths in the repository. */
static void list_settled(const struct repo_import *import, struct strings *paths)
{
	AUTO_FREE char *head = format("/%s", import->base.head.hex);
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

	list_settled(import, &paths);
	strings_extend(&paths, settled);
	strings_extend(&entries, session_note(session, NOTE_UNRESOLVED));
	list_each (path, &paths) {
		AUTO_FREE char *whole = path_join(import->repo->work_tree, *path);

		strings_adopt(&entries, format("/%s/%s", head->hex, whole));
	}
	strings_sort(&entries);
	session_set_note(session, NOTE_UNRESOLVED, &entries);
}

/* Appends those that the commits still change, and the names to which the agent has moved them. */
static void list_at_risk(const struct repo_import *import, const struct history_import *importer,
			 struct strings *paths)
{
	AUTO(strings) settled = { 0 };

	list_settled(import, &settled);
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
