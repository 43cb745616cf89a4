/*
 * Remembering a review's answers, in the session's directory, with one record for each path.
 *
 * An answer is stored under a hash of what was shown: the old file, and the new lines with their
 * place in it. So it holds for as long as the agent leaves that hunk alone, and for nothing else.
 */
#include "cli/review/parts.h"

#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define ANSWERS_DIR "review"
/* Ends the name of the file that has the user's edit. */
#define EDIT_SUFFIX ".edit"

struct stored_answer {
	struct oid key;
	enum answer answer;
};

struct stored {
	LIST_OF(struct stored_answer); /* sorted */
	struct oid edited;	       /* the session's version that the user edited, or null */
	bool as_text;
};

static void stored_release(struct stored *stored)
{
	free(stored->at);
}

static struct oid hash_string(const char *text)
{
	return hash_blob_bytes(HASH_SHA256, text, strlen(text));
}

static struct oid record_name(const struct choice *choice)
{
	AUTO_FREE char *path = path_join(choice->row->tree->tree->path, choice->change->path);

	return hash_string(path);
}

/* Null if the content cannot be read or is too large. An answer about that is not stored. */
static struct oid hash_version(const struct version *version)
{
	AUTO_FREE char *text = NULL;
	struct oid content = { 0 };

	if (has_content(version) &&
	    (version->size > HASH_MAX_SIZE || hash_blob(HASH_SHA256, version, &content) < 0))
		return (struct oid){ 0 };
	text = format("%o %s", version->mode, content.hex);
	return hash_string(text);
}

/* What all answers about one change depend on. */
struct subject {
	const struct choice *choice;
	struct patches patches;
	struct oid old, new;
};

static void subject_release(struct subject *subject)
{
	patches_release(&subject->patches);
}

/* Returns 1, or 0 if no answer about this choice can be stored. Divides the choice. */
static int subject_load(struct subject *subject, struct choice *choice, struct error *err)
{
	int r = choice_load(choice, &subject->patches, err);

	if (r < 0)
		return r;
	choice_divide(choice, &subject->patches);
	subject->choice = choice;
	subject->old = hash_version(&(choice->change->renamed ?: choice->change)->old);
	subject->new = hash_version(&choice->proposed);
	return !oid_is_null(&subject->old) && !oid_is_null(&subject->new);
}

/* A hunk has a key for each of its replacements, since the user may split it. */
static struct oid key_of(const struct subject *subject, enum piece_kind kind, size_t replacement)
{
	const struct change *change = subject->choice->change;
	const struct line_diff *diff = &subject->patches.at[0].diff;
	AUTO(buffer) shown = { 0 };

	record_number(&shown, kind);
	record_number(&shown, change->class);
	record_text(&shown, change->reason ?: "");
	record_text(&shown, change->renamed ? change->renamed->path : "");
	record_text(&shown, subject->old.hex);
	if (kind == PIECE_WHOLE)
		record_text(&shown, subject->new.hex);
	if (kind == PIECE_MODE)
		record_number(&shown, subject->choice->proposed.mode);
	if (kind == PIECE_HUNK) {
		const struct replacement *lines = &diff->replacements.at[replacement];

		buffer_format(&shown, " %zu %zu\n", lines->old.start, lines->old.end);
		lines_copy(&diff->new, lines->new, &shown);
	}
	return hash_blob_bytes(HASH_SHA256, shown.data, shown.len);
}

static void write_piece(struct buffer *out, const struct subject *subject,
			const struct piece *piece)
{
	size_t count = piece->kind == PIECE_HUNK ? range_length(piece->hunk) : 1;

	for (size_t i = 0; piece->answer != UNDECIDED && i < count; i++) {
		record_row(out, piece->answer == ACCEPTED ? "accepted" : "rejected");
		record_text(out, key_of(subject, piece->kind, piece->hunk.start + i).hex);
	}
}

static int save_edit(const struct choice *choice, int dir, struct buffer *out)
{
	AUTO_FREE char *name = format("%s" EDIT_SUFFIX, record_name(choice).hex);
	AUTO(buffer) text = { 0 };
	int r = version_read(&choice->proposed, SIZE_MAX, &text);

	if (r < 0)
		return r;
	record_row(out, "edited");
	record_text(out, hash_version(&choice->original).hex);
	return replace_file(dir, name, buffer_text(&text), text.len, DURABLE);
}

int answers_save(const struct review *review, struct choice *choice, struct error *err)
{
	AUTO_FD int dir = open_or_make_dir(review->changeset.session->dir, ANSWERS_DIR);
	AUTO(subject) subject = { 0 };
	AUTO(buffer) out = { 0 };
	int r = subject_load(&subject, choice, err);

	if (r <= 0)
		return r;
	record_row(&out, choice->as_text ? "as-text" : "as-it-is");
	list_each (piece, &choice->pieces)
		write_piece(&out, &subject, piece);
	r = dir >= 0 && choice->edited ? save_edit(choice, dir, &out) : dir;
	if (r >= 0)
		r = record_save(&out, dir, record_name(choice).hex, VOLATILE);
	if (r < 0)
		return fail(err, -r, "cannot remember the answers about '%s'",
			    quote(choice->row->path));
	choice->unsaved = false;
	return 0;
}

void answers_remove(const struct review *review, const struct choice *choice)
{
	AUTO_FREE char *record = path_join(ANSWERS_DIR, record_name(choice).hex);
	AUTO_FREE char *edit = format("%s" EDIT_SUFFIX, record);

	unlinkat(review->changeset.session->dir, record, 0);
	unlinkat(review->changeset.session->dir, edit, 0);
}

/* A record that cannot be read only means that the questions are asked again. */
static bool stored_load(struct stored *stored, int dir, const char *name)
{
	AUTO(record) record = { 0 };

	if (record_load(&record, dir, name) < 0)
		return false;
	for (const char *row; (row = record_next(&record));) {
		if (streq(row, "as-text")) {
			stored->as_text = true;
		} else if (streq(row, "edited")) {
			oid_parse(record_get_text(&record), &stored->edited);
		} else if (streq(row, "accepted") || streq(row, "rejected")) {
			struct stored_answer *item = list_push(stored);

			item->answer = streq(row, "accepted") ? ACCEPTED : REJECTED;
			oid_parse(record_get_text(&record), &item->key);
		}
	}
	list_sort(stored, oid_compare);
	return !record.damaged;
}

static enum answer stored_find(const struct stored *stored, struct oid key)
{
	const struct stored_answer *found = list_search(stored, &key, oid_compare);

	return found ? found->answer : UNDECIDED;
}

static int restore_edit(struct review *review, struct choice *choice, const struct stored *stored,
			int dir, struct error *err)
{
	AUTO_FREE char *name = format("%s" EDIT_SUFFIX, record_name(choice).hex);
	const struct oid original = hash_version(&choice->original);
	AUTO(patches) patches = { 0 };
	AUTO(buffer) text = { 0 };
	int r;

	if (!oid_equal(&stored->edited, &original)) {
		say("'%s' has changed since you edited it in a review, so that edit is left out",
		    quote(choice->row->path));
		return 0;
	}
	r = read_file(dir, name, SIZE_MAX, &text);
	if (r < 0)
		return fail(err, -r, "cannot read your edit of '%s'", quote(choice->row->path));
	r = choice_load(choice, &patches, err);
	if (r < 0)
		return r;
	return choice_rewrite(choice, &review->changeset, &patches, &text, err);
}

static int restore_choice(struct review *review, struct choice *choice, int dir, struct error *err)
{
	AUTO(stored) stored = { 0 };
	AUTO(subject) subject = { 0 };
	AUTO(pieces) divided = { 0 };
	int r;

	if (!stored_load(&stored, dir, record_name(choice).hex))
		return 0;
	choice->as_text = stored.as_text;
	r = oid_is_null(&stored.edited) ? 0 : restore_edit(review, choice, &stored, dir, err);
	if (r < 0)
		return r;
	r = subject_load(&subject, choice, err);
	if (r <= 0)
		return r;
	divided = take(&choice->pieces);
	list_each (piece, &divided) {
		if (piece->kind != PIECE_HUNK) {
			piece->answer = stored_find(&stored, key_of(&subject, piece->kind, 0));
			*list_push(&choice->pieces) = *piece;
		}
		for (size_t i = piece->hunk.start; i < piece->hunk.end; i++)
			pieces_add_replacement(
				&choice->pieces, piece, i,
				stored_find(&stored, key_of(&subject, PIECE_HUNK, i)));
	}
	return 0;
}

int answers_restore(struct review *review, struct error *err)
{
	AUTO_FD int dir =
		tree_open(review->changeset.session->dir, ANSWERS_DIR, O_PATH | O_DIRECTORY);

	if (dir < 0)
		return 0;
	list_each (choice, &review->choices) {
		int r = restore_choice(review, choice, dir, err);

		if (r < 0)
			return r;
	}
	return 0;
}
