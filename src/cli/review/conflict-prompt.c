/* The part of a review that settles what both the project and the session changed. */
#include "cli/review/parts.h"

#include "cli/term/output.h"
#include "cli/term/prompt.h"
#include "cli/term/temp-copy.h"
#include "cli/view/patch.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

enum progress {
	TURNED_BACK,
	DONE,
	AGAIN,
};

/* A conflict, and the two ways to end it. Of text, they differ only in the lines that conflict. */
struct dispute {
	struct review *review;
	const struct tree_changes *tree;
	const struct conflict *conflict;
	struct version project, session;
	struct text_merge marked;
};

static void dispute_release(struct dispute *dispute)
{
	text_merge_release(&dispute->marked);
}

static int merge_by(const struct conflict *conflict, enum strategy strategy,
		    struct text_merge *merge, struct error *err)
{
	return text_merge(merge, &conflict->base, &conflict->target, &conflict->change->new,
			  strategy, err);
}

/* With the project's permissions, but for those that the session changed. */
static int store_text(const struct dispute *dispute, const struct buffer *text,
		      struct version *result, struct error *err)
{
	const struct conflict *conflict = dispute->conflict;
	mode_t changed = conflict->base.mode ? conflict->base.mode ^ conflict->change->new.mode : 0;

	*result = conflict->change->new;
	result->mode = (conflict->target.mode & ~changed & ~(S_ISUID | S_ISGID)) |
		       (result->mode & changed);
	return changeset_store(&dispute->review->changeset, result, text->data, text->len, err);
}

static int store_merge(const struct dispute *dispute, enum strategy strategy,
		       struct version *result, struct error *err)
{
	AUTO(text_merge) merge = { 0 };

	return merge_by(dispute->conflict, strategy, &merge, err)
		       ?: store_text(dispute, &merge.content, result, err);
}

static int find_sides(struct dispute *dispute, struct error *err)
{
	dispute->project = dispute->conflict->target;
	dispute->session = dispute->conflict->change->new;
	if (!dispute->conflict->textual)
		return 0;
	return merge_by(dispute->conflict, STRATEGY_MARKERS, &dispute->marked, err) ?:
	       store_merge(dispute, STRATEGY_PROJECT, &dispute->project, err) ?:
	       store_merge(dispute, STRATEGY_SESSION, &dispute->session, err);
}

static int show_dispute(const struct dispute *dispute, struct error *err)
{
	const struct conflict *conflict = dispute->conflict;
	const struct change sides = { conflict->path, dispute->project, dispute->session,
				      .class = CHANGE_ORDINARY };
	AUTO(patch_writer) writer = { .style = dispute->review->style };
	AUTO(patches) patches = { 0 };
	int r = patches_load(&patches, &sides, dispute->tree->prefix, false, err);

	patch_write_line(&writer, color(stdout, COLOR_RED), "\nConflict in %s%s: %s",
			 quote(dispute->tree->prefix), quote(conflict->path), conflict->reason);
	if (patches.len)
		patch_write_line(&writer, "", "The project's side has '-', and the session's '+'.");
	for (size_t i = 0; r >= 0 && i < patches.len; i++)
		r = patch_write(&writer, &patches.at[i], err);
	show_for_prompt(writer.text.data, writer.text.len);
	return r;
}

static int settle(const struct dispute *dispute, const struct version *result)
{
	struct change *change = dispute->conflict->change;

	free(change->resolution);
	change->resolution = xcalloc(1, sizeof(*change->resolution));
	*change->resolution = (struct resolution){ dispute->conflict->target, *result };
	return DONE;
}

static int settle_by_hand(struct dispute *dispute, struct error *err)
{
	struct text_merge *marked = &dispute->marked;
	struct version result;
	int r = edit_text(&marked->content, dispute->conflict->path, marked->first_line, err);

	if (r <= 0)
		return r ?: AGAIN;
	r = store_text(dispute, &marked->content, &result, err);
	if (r < 0)
		return r;
	if (text_has_markers(&result) == 0)
		return settle(dispute, &result);
	puts("The file still has conflict markers. 'e' goes on from where you stopped.");
	return AGAIN;
}

/* The conflict may be that of a directory, or of a rename's deleted half, which have no choice. */
static int leave_in_session(const struct dispute *dispute)
{
	const struct change *change = dispute->conflict->change;

	list_each (choice, &dispute->review->choices)
		if (choice->row->tree == dispute->tree &&
		    (choice->change == change->renamed ||
		     path_within(choice->change->path, change->path)))
			list_each (piece, &choice->pieces)
				piece->answer = REJECTED;
	return DONE;
}

/* A conflict that comes back after an answer is about more than the one path. */
static bool can_be_settled(const struct conflict *conflict)
{
	const struct resolution *resolution = conflict->change->resolution;

	return !resolution || resolution->target.ctime != conflict->target.ctime;
}

static int ask(struct dispute *dispute, struct error *err)
{
	bool textual = dispute->conflict->textual;
	AUTO(prompt) prompt = { 0 };
	int key;

	if (can_be_settled(dispute->conflict)) {
		prompt_offer(&prompt, 'p',
			     textual ? "keep the project's lines where they conflict"
				     : "keep what the project has");
		if (!dispute->conflict->keeps_project)
			prompt_offer(&prompt, 's',
				     textual ? "take the session's lines where they conflict"
					     : "take what the session has");
	} else {
		puts("It concerns a whole directory, which only a commit with --prefer can settle.");
	}
	if (textual)
		prompt_offer(&prompt, 'e', "edit the file, with both sides between markers");
	prompt_offer(&prompt, 'n', "leave this change in the session, and commit the rest");
	prompt_offer(&prompt, 'q', "return to the overview");
	key = prompt_ask(&prompt, "Keep the project's, or take the session's", err);
	if (key == 'p' || key == 's')
		return settle(dispute, key == 'p' ? &dispute->project : &dispute->session);
	if (key == 'e')
		return settle_by_hand(dispute, err);
	if (key == 'n')
		return leave_in_session(dispute);
	return key < 0 ? key : TURNED_BACK;
}

static int discuss(struct review *review, const struct tree_changes *tree,
		   const struct conflict *conflict, struct error *err)
{
	AUTO(dispute) dispute = { .review = review, .tree = tree, .conflict = conflict };
	int r = find_sides(&dispute, err) ?: show_dispute(&dispute, err) ?: AGAIN;

	while (r == AGAIN)
		r = ask(&dispute, err);
	return r;
}

/* An answer can change the selection, and so what else conflicts. */
static int settle_tree(struct review *review, struct tree_changes *tree, struct error *err)
{
	AUTO(plan) plan = { 0 };
	int r = plan_commit(&plan, &review->changeset, tree, &review->selection,
			    &(struct plan_options){ .dry_run = true }, err)
			?: DONE;

	for (size_t i = 0; r == DONE && i < plan.conflicts.len; i++)
		r = discuss(review, tree, &plan.conflicts.at[i], err);
	return r == DONE && plan.conflicts.len ? AGAIN : r;
}

static int select_accepted(struct review *review, struct error *err)
{
	list_each (tree, &review->changeset.trees)
		list_each (change, &tree->changes)
			selection_set(&review->selection, &tree->changes, change,
				      comes_along(change));
	list_each (choice, &review->choices)
		if (choice_apply(choice, &review->changeset, &review->selection, err) < 0)
			return error_result(err);
	list_each (tree, &review->changeset.trees)
		selection_complete(&review->selection, &tree->changes);
	return 0;
}

int review_settle(struct review *review, struct error *err)
{
	int r = AGAIN;

	list_each (tree, &review->changeset.trees)
		list_each (change, &tree->changes)
			free(take(&change->resolution));
	while (r == AGAIN) {
		r = select_accepted(review, err) ?: DONE;
		list_each (tree, &review->changeset.trees)
			if (r == DONE && tree->changes.len)
				r = settle_tree(review, tree, err);
	}
	list_each (choice, &review->choices)
		if (r == DONE)
			r = choice_set_edit_apart(choice, &review->changeset, err) ?: DONE;
	return r;
}
