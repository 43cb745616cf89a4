/*
 * Importing git notes. They are merged by the object that each note is for, and not as trees,
 * because a replayed commit has a new id, and git spreads a long list of notes over directories.
 */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* The object that a path in a tree of notes stands for: "ab/cdef" is "abcdef". */
static struct oid annotated_object(const char *path)
{
	AUTO(buffer) digits = { 0 };
	struct oid id;

	for (const char *c = path; *c; c++)
		if (*c != '/')
			buffer_add(&digits, c, 1);
	return streq(oid_parse(buffer_text(&digits), &id) ?: "-", "") ? id : (struct oid){ 0 };
}

struct note_entry {
	struct oid object;
	const struct delta *file;
};

/* The notes of one commit, sorted by their objects. */
struct note_list {
	LIST_OF(struct note_entry);
	struct deltas files;
};

static void note_list_release(struct note_list *list)
{
	free(list->at);
	deltas_release(&list->files);
}

static int note_list_read(struct note_list *list, const struct merger *merger,
			  const struct oid *commit, struct error *err)
{
	int r = diff_trees(merger->odb, &(struct oid){ 0 }, commit, &list->files, err);

	list_each (file, &list->files) {
		const struct oid object = annotated_object(file->path);

		if (!oid_is_null(&object) && S_ISREG(file->new.mode))
			*list_push(list) = (struct note_entry){ object, file };
	}
	list_sort(list, oid_compare);
	return r;
}

static struct blob note_of(const struct note_list *list, const struct oid *object)
{
	const struct note_entry *entry = list_search(list, object, oid_compare);

	return entry ? entry->file->new : (struct blob){ 0 };
}

struct notes_merge {
	const struct merger *merger;
	const struct aliases *aliases;
	struct note_list base, ours, theirs;
	struct deltas edits; /* to ours */
};

static void notes_merge_release(struct notes_merge *merge)
{
	note_list_release(&merge->base);
	note_list_release(&merge->ours);
	note_list_release(&merge->theirs);
	deltas_release(&merge->edits);
}

/* As `git notes merge --strategy union` does. */
static int concatenate(const struct git *git, const struct blob *first, struct blob *second,
		       struct error *err)
{
	AUTO_FREE char *script =
		format("a=$(git cat-file blob %s); b=$(git cat-file blob %s)\n"
		       "printf '%%s\\n\\n%%s\\n' \"$a\" \"$b\" | git hash-object -w --stdin",
		       first->id.hex, second->id.hex);
	AUTO(buffer) output = { 0 };
	int r = git_script(git, GIT_IO(.output = &output), script, err);

	oid_parse(buffer_text(&output), &second->id);
	return r;
}

static int merge_note(struct notes_merge *merge, const struct oid *object, struct error *err)
{
	const struct oid *replayed = aliases_find(merge->aliases, object);
	const struct oid *target = replayed ?: object;
	const struct note_entry *there = list_search(&merge->ours, target, oid_compare);
	const struct blob base = note_of(&merge->base, object),
			  ours = note_of(&merge->ours, target);
	struct blob theirs = note_of(&merge->theirs, object);
	int r = 0;

	if (blob_equal(&theirs, &base) || blob_equal(&theirs, &ours))
		return 0;
	if (ours.mode && !blob_equal(&ours, &base)) {
		if (!theirs.mode)
			return 0;
		r = concatenate(&merge->merger->git, &ours, &theirs, err);
	}
	deltas_add(&merge->edits, there ? there->file->path : target->hex, ours, theirs);
	return r;
}

static int list_edits(struct notes_merge *merge, struct error *err)
{
	AUTO(oids) objects = { 0 };

	list_each (entry, &merge->base)
		*list_push(&objects) = entry->object;
	list_each (entry, &merge->theirs)
		*list_push(&objects) = entry->object;
	oids_sort(&objects);
	list_each (object, &objects) {
		int r = merge_note(merge, object, err);

		if (r < 0)
			return r;
	}
	return 0;
}

/*
 * The result is always a new commit that holds only notes. The agent's own commit could have any
 * files and any ancestors, which no review has shown.
 */
int repo_import_merge_notes(const struct repo_import *import, const struct history_import *importer,
			    const struct ref *notes, const struct refs *target, struct oid *merged,
			    struct error *err)
{
	const struct merger *merger = &import->merger;
	AUTO(notes_merge) merge = { .merger = merger, .aliases = &importer->aliases };
	const struct oid base = refs_find(&import->base, notes->name);
	const struct oid ours = refs_find(target, notes->name);
	struct oid tree;
	int r = note_list_read(&merge.base, merger, &base, err);

	*merged = ours;
	if (r < 0)
		return r;
	r = note_list_read(&merge.ours, merger, &ours, err);
	if (r < 0)
		return r;
	r = note_list_read(&merge.theirs, merger, &notes->id, err);
	if (r < 0)
		return r;
	r = list_edits(&merge, err);
	if (r < 0 || !merge.edits.len)
		return r;
	r = tree_of(merger->odb, &ours, &tree, err);
	if (r < 0)
		return r;
	r = tree_edit(merger, &tree, &merge.edits, &tree, err);
	if (r < 0)
		return r;
	return tree_commit(merger, &tree, oid_is_null(&ours) ? NULL : &ours, NULL,
			   "Notes added in a session", merged, err);
}

/* revisions_read() refuses a small tree that expands to a billion paths. */
int repo_import_check_notes(const struct repo_import *import, struct error *err)
{
	AUTO(revisions) commits = { 0 };
	AUTO(buffer) range = { 0 };

	list_each (ref, &import->own)
		if (repo_import_keeps_notes(import, ref))
			buffer_format(&range, "%s^{commit}\n", ref->id.hex);
	if (!range.len)
		return 0;
	range_exclude_all(&range, &import->known);
	return revisions_read(&commits, &import->merger.git, &range, err);
}

void describe_notes(const struct repo_import *import, struct strings *lines)
{
	list_each (ref, &import->own)
		if (repo_import_keeps_notes(import, ref))
			repo_import_say(import, lines, "'%s' gets the session's notes",
					quote(ref->name));
}

int write_notes_patches(const struct repo_import *import, struct buffer *out, struct error *err)
{
	list_each (ref, &import->own) {
		const struct oid base = refs_find(&import->base, ref->name);
		int r;

		if (!repo_import_keeps_notes(import, ref))
			continue;
		buffer_format(out, "In %s:\n", quote(ref->name));
		r = write_patch_between(&import->merger.git, import->merger.hash, &base, &ref->id,
					NULL, out, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int plan_notes(struct history *history, struct repo_import *import, struct error *err)
{
	list_each (ref, &import->own) {
		const struct oid now = refs_find(&import->project, ref->name);
		struct oid merged;
		int r;

		if (!repo_import_keeps_notes(import, ref))
			continue;
		r = repo_import_merge_notes(import, history->importer, ref, &import->project,
					    &merged, err);
		if (r < 0)
			return wrap(err, "cannot merge the notes in '%s'", quote(ref->name));
		update_move(&import->update, ref->name, &now, &merged);
	}
	describe_notes(import, &history->report);
	return 0;
}
