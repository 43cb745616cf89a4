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
struct sides {
	struct review *review;
	const struct tree_changes *tree;
	const struct conflict *conflict;
	struct version project, session;
	struct text_merge marked;
};

static void sides_release(struct sides *sides)
{
	text_merge_release(&sides->marked);
}

static int merge_by(const struct conflict *conflict, enum strategy strategy,
		    struct text_merge *merge, struct error *err)
{
	return text_merge(merge, &conflict->base, &conflict->target, &conflict->change->new,
			  strategy, err);
}

/* With the project's permissions, but for those that the session changed. */
static int store_text(const struct sides *sides, const struct buffer *text, struct version *result,
		      struct error *err)
{
	const struct conflict *conflict = sides->conflict;
	mode_t changed = conflict->base.mode ? conflict->base.mode ^ conflict->change->new.mode : 0;

	*result = conflict->change->new;
	result->mode = (conflict->target.mode & ~changed & ~(S_ISUID | S_ISGID)) |
		       (result->mode & changed);
	return changeset_store(&sides->review->changeset, result, text->data, text->len, err);
}

static int store_merge(const struct sides *sides, enum strategy strategy, struct version *result,
		       struct error *err)
{
	AUTO(text_merge) merge = { 0 };
	int r = merge_by(sides->conflict, strategy, &merge, err);

	if (r < 0)
		return r;
	return store_text(sides, &merge.content, result, err);
}

static int find_sides(struct sides *sides, struct error *err)
{
	int r;

	sides->project = sides->conflict->target;
	sides->session = sides->conflict->change->new;
	if (!sides->conflict->textual)
		return 0;
	r = merge_by(sides->conflict, STRATEGY_MARKERS, &sides->marked, err);
	if (r < 0)
		return r;
	r = store_merge(sides, STRATEGY_PROJECT, &sides->project, err);
	if (r < 0)
		return r;
	return store_merge(sides, STRATEGY_SESSION, &sides->session, err);
}

static int show_conflict(const struct sides *sides, struct error *err)
{
	const struct conflict *conflict = sides->conflict;
	const struct change difference = { conflict->path, sides->project, sides->session,
					   .class = CHANGE_ORDINARY };
	AUTO(patch_writer) writer = { .style = sides->review->style };
	AUTO(patches) patches = { 0 };
	int r = patches_load(&patches, &difference, sides->tree->prefix, false, err);

	if (r < 0)
		return r;
	patch_write_line(&writer, color(stdout, COLOR_RED), "\nConflict in %s%s: %s",
			 quote(sides->tree->prefix), quote(conflict->path), conflict->reason);
	if (patches.len)
		patch_write_line(&writer, "", "The project's side has '-', and the session's '+'.");
	for (size_t i = 0; i < patches.len; i++) {
		r = patch_write(&writer, &patches.at[i], err);
		if (r < 0)
			return r;
	}
	show_for_prompt(writer.text.data, writer.text.len);
	return 0;
}

static int resolve(const struct sides *sides, const struct version *result)
{
	struct change *change = sides->conflict->change;

	free(change->resolution);
	change->resolution = xcalloc(1, sizeof(*change->resolution));
	*change->resolution = (struct resolution){ sides->conflict->target, *result };
	return DONE;
}

static int resolve_by_hand(struct sides *sides, struct error *err)
{
	struct text_merge *marked = &sides->marked;
	struct version result;
	int r = edit_text(&marked->content, sides->conflict->path, marked->first_line, err);

	if (r < 0)
		return r;
	if (r == 0)
		return AGAIN;
	r = store_text(sides, &marked->content, &result, err);
	if (r < 0)
		return r;
	if (text_has_markers(&result) == 0)
		return resolve(sides, &result);
	puts("The file still has conflict markers. 'e' goes on from where you stopped.");
	return AGAIN;
}

/* The conflict may be that of a directory, or of a rename's deleted half, which have no choice. */
static int leave_in_session(const struct sides *sides)
{
	const struct change *change = sides->conflict->change;

	list_each (choice, &sides->review->choices)
		if (choice->row->tree == sides->tree &&
		    (choice->change == change->renamed ||
		     path_within(choice->change->path, change->path)))
			list_each (piece, &choice->pieces)
				piece->answer = REJECTED;
	return DONE;
}

/* A conflict that comes back after an answer is about more than the one path. */
static bool can_be_resolved(const struct conflict *conflict)
{
	const struct resolution *resolution = conflict->change->resolution;

	return !resolution || resolution->target.ctime != conflict->target.ctime;
}

static int ask(struct sides *sides, struct error *err)
{
	bool textual = sides->conflict->textual;
	AUTO(prompt) prompt = { 0 };
	int key;

	if (can_be_resolved(sides->conflict)) {
		prompt_offer(&prompt, 'p',
			     textual ? "keep the project's lines where they conflict"
				     : "keep what the project has");
		if (!sides->conflict->keeps_project)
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
		return resolve(sides, key == 'p' ? &sides->project : &sides->session);
	if (key == 'e')
		return resolve_by_hand(sides, err);
	if (key == 'n')
		return leave_in_session(sides);
	return key < 0 ? key : TURNED_BACK;
}

static int resolve_conflict(struct review *review, const struct tree_changes *tree,
			    const struct conflict *conflict, struct error *err)
{
	AUTO(sides) sides = { .review = review, .tree = tree, .conflict = conflict };
	int r = find_sides(&sides, err);

	if (r < 0)
		return r;
	r = show_conflict(&sides, err);
	if (r < 0)
		return r;
	do
		r = ask(&sides, err);
	while (r == AGAIN);
	return r;
}

/* An answer can change the selection, and so what else conflicts. */
static int resolve_tree(struct review *review, struct tree_changes *tree, struct error *err)
{
	AUTO(plan) plan = { 0 };
	int r = plan_commit(&plan, &review->changeset, tree, &review->selection,
			    &(struct plan_options){ .dry_run = true }, err);

	if (r < 0)
		return r;
	list_each (conflict, &plan.conflicts) {
		r = resolve_conflict(review, tree, conflict, err);
		if (r != DONE)
			return r;
	}
	return plan.conflicts.len ? AGAIN : DONE;
}

static int select_accepted(struct review *review, struct error *err)
{
	list_each (tree, &review->changeset.trees)
		list_each (change, &tree->changes)
			selection_set(&review->selection, &tree->changes, change,
				      comes_along(change) &&
					      changeset_matches(tree, change, &review->paths));
	list_each (choice, &review->choices)
		if (choice_apply(choice, &review->changeset, &review->selection, err) < 0)
			return error_result(err);
	list_each (tree, &review->changeset.trees)
		selection_complete(&review->selection, &tree->changes);
	return 0;
}

static int resolve_accepted(struct review *review, struct error *err)
{
	int r = select_accepted(review, err);

	if (r < 0)
		return r;
	list_each (tree, &review->changeset.trees) {
		r = tree->changes.len ? resolve_tree(review, tree, err) : DONE;
		if (r != DONE)
			return r;
	}
	return DONE;
}

int review_settle(struct review *review, struct error *err)
{
	int r = AGAIN;

	list_each (tree, &review->changeset.trees)
		list_each (change, &tree->changes)
			free(take(&change->resolution));
	while (r == AGAIN)
		r = resolve_accepted(review, err);
	if (r != DONE)
		return r;
	list_each (choice, &review->choices) {
		r = choice_set_edit_apart(choice, &review->changeset, err);
		if (r < 0)
			return r;
	}
	return DONE;
}
