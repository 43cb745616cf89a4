/* Turning files of a session, or of its merge base, into a git tree. */
#include "history/edits.h"

#include "session/git/queries.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void tree_edits_release(struct tree_edits *edits)
{
	changes_release(&edits->files);
	deltas_release(&edits->entries);
	strings_release(&edits->paths);
}

static void add_edit(struct tree_edits *edits, const char *path, const struct version *version)
{
	const struct blob none = { 0 };

	if (edits->only && !strings_search(edits->only, path))
		return;
	if (has_content(version))
		*list_push(&edits->files) = change_make(path, &(struct version){ 0 }, version);
	else if (*path)
		deltas_add(&edits->entries, path, none, none);
}

int tree_edits_add_base(struct tree_edits *edits, const struct repo_import *import,
			const struct history_import *importer, const char *path, struct error *err)
{
	char *whole = path_join(import->repo->work_tree, path);
	struct version version;
	int r;

	strings_adopt(&edits->paths, whole);
	r = view_find(import->merger.files, whole, &version);
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(whole));
	if (version.mode || !git_skips(importer->queries, whole))
		add_edit(edits, path, &version);
	return 0;
}

bool change_has_content(const struct change *change)
{
	return has_content(&change->old) || has_content(&change->new);
}

bool change_goes_to_git(const struct history_import *importer, const struct change *change)
{
	return selection_has(importer->selection, change) && !change_is_ignored(change) &&
	       change_has_content(change);
}

int tree_edits_add_session(struct tree_edits *edits, const struct repo_import *import,
			   const struct history_import *importer, struct error *err)
{
	const char *work_tree = import->repo->work_tree;

	list_each (change, importer->changes)
		if (change_goes_to_git(importer, change) &&
		    layout_repo_of(&importer->scan.layout, change->path) == import->repo)
			add_edit(edits, path_within(change->path, work_tree),
				 change->amended ?: &change->new);
	list_each (delta, &import->net) {
		AUTO_FREE char *path = path_join(work_tree, delta->path);
		const struct change *change = changes_find(importer->changes, path);
		int r;

		if (delta_is_gitlink(delta) || (change && change_has_content(change)))
			continue;
		r = tree_edits_add_base(edits, import, importer, delta->path, err);
		if (r < 0)
			return r;
	}
	return 0;
}

/* A filter may be there to encrypt a file, or to strip what must not be published. */
static const char filtered_add_script[] =
	"set -f; IFS='\n'\n"
	"for key in $(git config --name-only --get-regexp '^filter\\..*\\.(clean|process)$'); do\n"
	"set -- \"$@\" -c \"${key%.*}.required=true\"\n"
	"done\n"
	"git \"$@\" update-index --add --replace -z --stdin";

/*
 * The files get a work tree of their own, so that the user's filters apply. Git still starts in the
 * project, whose config says which filters would run a file of that work tree, and so are off.
 */
int tree_edits_write(struct tree_edits *edits, const struct repo_import *import,
		     const struct oid *tree, struct oid *result, struct error *err)
{
	AUTO_FREE char *path = path_join(import->scratch, "files");
	AUTO_FD int scratch = open_or_make_dir(AT_FDCWD, import->scratch);
	AUTO(git) git = git_copy(&import->merger.git);
	const struct view none = { 0 };
	AUTO(strings) paths = { 0 };
	AUTO(buffer) names = { 0 };
	AUTO_FD int dir = -1;
	int r = tree_edit(&import->merger, tree, &edits->entries, result, err);

	if (r < 0 || !edits->files.len)
		return r;
	tree_remove(scratch, "files");
	dir = open_or_make_dir(AT_FDCWD, path);
	if (dir < 0)
		return fail(err, -dir, "cannot make '%s'", quote(path));
	list_sort(&edits->files, change_compare);
	list_each (file, &edits->files) {
		strings_add(&paths, file->path);
		buffer_add(&names, file->path, strlen(file->path) + 1);
	}
	r = tree_fill_index(&import->merger, result, &paths, err);
	if (r < 0)
		return r;
	git_set(&git, "GIT_DIR", import->repository->git_dir);
	git_set(&git, "GIT_WORK_TREE", path);
	r = changes_write_layer(&edits->files, NULL, FRESH_TIMES, &none, dir, err);
	if (r < 0)
		return r;
	if (edits->needs_filters)
		r = git_script(&git, GIT_IO(.input = &names), filtered_add_script, err);
	else
		r = git_run(&git, GIT_IO(.input = &names), err, "update-index", "--add",
			    "--replace", "-z", "--stdin");
	/* At once, or the journal's syncs would write the files to disk. */
	tree_remove(scratch, "files");
	if (r < 0 && edits->needs_filters && strstr(err->message, "filter"))
		return hint(
			err,
			"a filter that is a file of the project cannot run here; put the work in your checkout, and commit it with git");
	if (r < 0)
		return r;
	return tree_add_index(&import->merger, result, err);
}
