#include "cli/review/choice.h"

#include "session/util/text.h"

void choice_init(struct choice *choice, const struct row *row)
{
	const struct changes *changes = &row->tree->changes;
	struct change *change = &changes->at[row->change - changes->at];

	*choice = (struct choice){ .row = row, .change = change };
	choice->original = choice->proposed = change->new;
	list_push(&choice->pieces)->kind = PIECE_WHOLE;
}

void pieces_release(struct pieces *pieces)
{
	free(pieces->at);
}

void choice_release(struct choice *choice)
{
	pieces_release(&choice->pieces);
}

void choice_reset(struct choice *choice)
{
	choice->change->new = choice->original;
	choice_release(choice);
	choice_init(choice, choice->row);
}

size_t choice_count(const struct choice *choice, enum answer answer)
{
	size_t count = 0;

	list_each (piece, &choice->pieces)
		count += piece->answer == answer;
	return count;
}

bool choice_is_whole(const struct choice *choice)
{
	return !choice->edited && choice_count(choice, ACCEPTED) == choice->pieces.len;
}

static int load_side(const struct choice *choice, const struct version *side,
		     struct patches *patches, struct error *err)
{
	struct change change = *choice->change;

	patches_release(patches);
	change.new = *side;
	return patches_load(patches, &change, choice->row->tree->prefix, choice->as_text, err);
}

int choice_load(const struct choice *choice, struct patches *patches, struct error *err)
{
	return load_side(choice, &choice->proposed, patches, err);
}

static void add_piece(struct pieces *pieces, enum piece_kind kind, struct range hunk,
		      enum answer answer)
{
	*list_push(pieces) = (struct piece){ kind, hunk, answer };
}

void pieces_add_replacement(struct pieces *pieces, const struct piece *hunk, size_t replacement,
			    enum answer answer)
{
	if (replacement > hunk->hunk.start && pieces->at[pieces->len - 1].answer == answer)
		pieces->at[pieces->len - 1].hunk.end++;
	else
		add_piece(pieces, PIECE_HUNK, (struct range){ replacement, replacement + 1 },
			  answer);
}

static bool is_divisible(const struct choice *choice, const struct patches *patches)
{
	const struct patch *patch = &patches->at[0];

	return choice->row->class != CHANGE_HELD && patches->len == 1 && S_ISREG(patch->old.mode) &&
	       S_ISREG(patch->new.mode) && patch->diff.replacements.len;
}

void choice_divide(struct choice *choice, const struct patches *patches)
{
	const struct patch *patch = &patches->at[0];
	const struct piece whole = choice->pieces.at[0];
	struct range hunk = { 0 };

	if (whole.kind != PIECE_WHOLE || !is_divisible(choice, patches))
		return;
	choice->pieces.len = 0;
	if (patch->similarity)
		add_piece(&choice->pieces, PIECE_RENAME, hunk, whole.answer);
	if (patch->old.mode != patch->new.mode)
		add_piece(&choice->pieces, PIECE_MODE, hunk, whole.answer);
	while (hunk.end < patch->diff.replacements.len) {
		hunk = patch_hunk_from(patch, hunk.end, PATCH_CONTEXT);
		add_piece(&choice->pieces, PIECE_HUNK, hunk, whole.answer);
	}
}

void choice_split(struct choice *choice, size_t index)
{
	AUTO(pieces) before = take(&choice->pieces);

	list_each (piece, &before) {
		if (piece != &before.at[index])
			*list_push(&choice->pieces) = *piece;
		else
			for (size_t i = piece->hunk.start; i < piece->hunk.end; i++)
				add_piece(&choice->pieces, PIECE_HUNK, (struct range){ i, i + 1 },
					  UNDECIDED);
	}
}

void choice_answer(struct choice *choice, size_t index, enum answer answer)
{
	struct piece *first = &choice->pieces.at[0];

	choice->pieces.at[index].answer = answer;
	choice->unsaved = true;
	if (first->kind != PIECE_RENAME)
		return;
	if (answer == ACCEPTED)
		first->answer = ACCEPTED;
	else if (index == 0)
		list_each (piece, &choice->pieces)
			piece->answer = answer;
}

void choice_answer_rest(struct choice *choice, size_t index, enum answer answer)
{
	for (size_t i = index; i < choice->pieces.len; i++)
		if (choice->pieces.at[i].answer == UNDECIDED)
			choice_answer(choice, i, answer);
}

/* Both texts are made from the same old one. */
static bool same_replacement(const struct line_diff *a, size_t in_a, const struct line_diff *b,
			     size_t in_b)
{
	const struct replacement *left = &a->replacements.at[in_a],
				 *right = &b->replacements.at[in_b];
	size_t size = lines_size(&a->new, left->new);

	return left->old.start == right->old.start && left->old.end == right->old.end &&
	       size == lines_size(&b->new, right->new) &&
	       memcmp(line_text(&a->new, left->new.start), line_text(&b->new, right->new.start),
		      size) == 0;
}

/* What was said before an edit, read from the top of the file down. */
struct earlier {
	const struct line_diff *diff;
	const struct piece *piece, *end;
	size_t next;
};

static enum answer earlier_answer(struct earlier *earlier, const struct line_diff *diff,
				  size_t index)
{
	const struct replacement *at = earlier->diff->replacements.at;

	while (earlier->next < earlier->diff->replacements.len &&
	       at[earlier->next].old.start < diff->replacements.at[index].old.start)
		earlier->next++;
	while (earlier->piece < earlier->end && earlier->piece->hunk.end <= earlier->next)
		earlier->piece++;
	if (earlier->piece == earlier->end ||
	    !same_replacement(earlier->diff, earlier->next, diff, index))
		return UNDECIDED;
	return earlier->piece->answer;
}

static void carry_answers(struct choice *choice, const struct line_diff *diff,
			  const struct pieces *before, const struct line_diff *diff_before)
{
	struct earlier earlier = { diff_before, before->at, before->at + before->len, 0 };
	AUTO(pieces) fresh = take(&choice->pieces);

	list_each (piece, &fresh) {
		size_t index = piece - fresh.at;

		if (piece->kind != PIECE_HUNK) {
			if (piece->kind != PIECE_WHOLE && index < before->len &&
			    before->at[index].kind == piece->kind)
				piece->answer = before->at[index].answer;
			*list_push(&choice->pieces) = *piece;
		}
		for (size_t i = piece->hunk.start; i < piece->hunk.end; i++)
			pieces_add_replacement(&choice->pieces, piece, i,
					       earlier_answer(&earlier, diff, i));
	}
}

int choice_rewrite(struct choice *choice, struct changeset *changeset, struct patches *patches,
		   const struct buffer *text, struct error *err)
{
	AUTO(patches) patches_before = take(patches);
	AUTO(pieces) before = take(&choice->pieces);
	int r;

	list_push(&choice->pieces)->kind = PIECE_WHOLE;
	r = changeset_store(changeset, &choice->proposed, text->data, text->len, err);
	if (r < 0)
		return r;
	r = choice_load(choice, patches, err);
	if (r < 0)
		return r;
	choice->edited = choice->unsaved = true;
	choice->change->same_content = false;
	choice_divide(choice, patches);
	carry_answers(choice, &patches->at[0].diff, &before, &patches_before.at[0].diff);
	return 0;
}

/* Of the old text's lines, in order. */
struct refusals {
	LIST_OF(struct range);
};

static void refusals_release(struct refusals *refusals)
{
	free(refusals->at);
}

static void find_refusals(const struct choice *choice, const struct line_diff *diff,
			  struct refusals *refusals)
{
	list_each (piece, &choice->pieces)
		for (size_t i = piece->hunk.start; piece->answer != ACCEPTED && i < piece->hunk.end;
		     i++)
			*list_push(refusals) = diff->replacements.at[i].old;
}

/* Makes the replacements that touch no refusal. */
static void join_lines(const struct line_diff *diff, const struct refusals *refusals,
		       struct buffer *out)
{
	size_t next = 0, refusal = 0;

	list_each (replacement, &diff->replacements) {
		while (refusal < refusals->len &&
		       refusals->at[refusal].end < replacement->old.start)
			refusal++;
		if (refusal < refusals->len && refusals->at[refusal].start <= replacement->old.end)
			continue;
		lines_copy(&diff->old, (struct range){ next, replacement->old.start }, out);
		lines_copy(&diff->new, replacement->new, out);
		next = replacement->old.end;
	}
	lines_copy(&diff->old, (struct range){ next, diff->old.count }, out);
}

/* Makes `source` the change's new side, without what the user has not accepted. */
static int take_from(const struct choice *choice, const struct version *source,
		     struct changeset *changeset, struct error *err)
{
	struct version *new = &choice->change->new;
	AUTO(refusals) refusals = { 0 };
	AUTO(patches) patches = { 0 };
	AUTO(buffer) text = { 0 };

	*new = *source;
	if (choice_count(choice, ACCEPTED) == choice->pieces.len)
		return 0;
	if (choice_load(choice, &patches, err) < 0)
		return error_result(err);
	find_refusals(choice, &patches.at[0].diff, &refusals);
	if (source != &choice->proposed && load_side(choice, source, &patches, err) < 0)
		return error_result(err);
	list_each (piece, &choice->pieces)
		if (piece->kind == PIECE_MODE && piece->answer != ACCEPTED)
			new->mode = patches.at[0].old.mode;
	join_lines(&patches.at[0].diff, &refusals, &text);
	return changeset_store(changeset, new, text.data, text.len, err);
}

int choice_apply(const struct choice *choice, struct changeset *changeset,
		 struct selection *selection, struct error *err)
{
	struct change *change = choice->change;

	change->new = choice->original;
	free(take(&change->amended));
	if (!choice_count(choice, ACCEPTED))
		return 0;
	selection_set(selection, &choice->row->tree->changes, change, true);
	if (change->renamed)
		selection_set(selection, &choice->row->tree->changes, change->renamed, true);
	return take_from(choice, &choice->proposed, changeset, err);
}

int choice_set_edit_apart(const struct choice *choice, struct changeset *changeset,
			  struct error *err)
{
	if (!choice->edited || !choice_count(choice, ACCEPTED))
		return 0;
	choice->change->amended = xcalloc(1, sizeof(struct version));
	*choice->change->amended = choice->change->new;
	return take_from(choice, &choice->original, changeset, err);
}
