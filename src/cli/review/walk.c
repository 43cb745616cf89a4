/* The part of a review that shows one piece at a time, and asks about it. */
#include "cli/review/parts.h"

#include "cli/term/output.h"
#include "cli/term/prompt.h"
#include "cli/term/temp-copy.h"
#include "cli/view/patch.h"
#include "session/run/resume.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <regex.h>
#include <sys/param.h>

/* How much of a change is quoted in a comment on it. */
#define QUOTED_MAX 2000

struct walk {
	struct review *review;
	struct range bounds; /* of the choices */
	bool revisits;	     /* also pieces that have an answer */
	size_t index, piece;
	struct patches patches; /* of the choice at `index` */
	bool is_introduced;	/* its header has been shown */
};

static void walk_release(struct walk *walk)
{
	patches_release(&walk->patches);
}

static struct choice *this_choice(const struct walk *walk)
{
	return &walk->review->choices.at[walk->index];
}

static struct piece *this_piece(const struct walk *walk)
{
	return &this_choice(walk)->pieces.at[walk->piece];
}

static int open_choice(struct walk *walk, size_t index, struct error *err)
{
	int r;

	walk->index = index;
	walk->piece = 0;
	walk->is_introduced = false;
	r = choice_load(this_choice(walk), &walk->patches, err);
	if (r < 0)
		return r;
	choice_divide(this_choice(walk), &walk->patches);
	return 0;
}

static bool find_undecided(struct walk *walk)
{
	for (; walk->piece < this_choice(walk)->pieces.len; walk->piece++)
		if (walk->revisits || this_piece(walk)->answer == UNDECIDED)
			return true;
	return false;
}

/* Goes to the first piece to ask about, in the choices from `index` on. */
static int enter_from(struct walk *walk, size_t index, struct error *err)
{
	for (; index < walk->bounds.end; index++) {
		if (!walk->revisits && !choice_count(&walk->review->choices.at[index], UNDECIDED))
			continue;
		if (open_choice(walk, index, err) < 0)
			return error_result(err);
		find_undecided(walk);
		return NEXT_SHOW;
	}
	return NEXT_END;
}

static int advance(struct walk *walk, struct error *err)
{
	walk->piece++;
	return find_undecided(walk) ? NEXT_SHOW : enter_from(walk, walk->index + 1, err);
}

static int go_forward(struct walk *walk, struct error *err)
{
	if (walk->piece + 1 < this_choice(walk)->pieces.len) {
		walk->piece++;
		return NEXT_SHOW;
	}
	return walk->index + 1 < walk->bounds.end ? open_choice(walk, walk->index + 1, err)
						  : NEXT_END;
}

static int go_back(struct walk *walk, struct error *err)
{
	if (!walk->piece && open_choice(walk, walk->index - 1, err) < 0)
		return error_result(err);
	walk->piece = (walk->piece ?: this_choice(walk)->pieces.len) - 1;
	return NEXT_SHOW;
}

static int write_patches(struct patch_writer *writer, const struct walk *walk, struct error *err)
{
	for (size_t i = 0; i < walk->patches.len; i++)
		if (patch_write(writer, &walk->patches.at[i], err) < 0)
			return error_result(err);
	return 0;
}

static int write_piece(struct patch_writer *writer, const struct walk *walk, struct error *err)
{
	const struct piece *piece = this_piece(walk);
	const struct patches *patches = &walk->patches;

	if (!walk->is_introduced || piece->kind != PIECE_HUNK)
		write_row_note(writer, this_choice(walk)->row);
	if (piece->kind == PIECE_WHOLE)
		return write_patches(writer, walk, err);
	if (!walk->is_introduced || piece->kind != PIECE_HUNK)
		patch_write_header(writer, &patches->at[0]);
	if (piece->kind == PIECE_HUNK)
		patch_write_hunk(writer, &patches->at[0], piece->hunk);
	return 0;
}

static int show_piece(struct walk *walk, struct error *err)
{
	AUTO(patch_writer) writer = { .style = walk->review->style };
	int r = write_piece(&writer, walk, err);

	walk->is_introduced = true;
	if (this_choice(walk)->row->class == CHANGE_HELD)
		drop_typed_ahead();
	putchar('\n');
	show_for_prompt(buffer_text(&writer.text), writer.text.len);
	return r;
}

static int page_piece(struct walk *walk, struct error *err)
{
	AUTO(patch_writer) writer = { .style = walk->review->style, .stream = stdout };
	int r;

	walk->is_introduced = false;
	output_start_pager();
	r = write_piece(&writer, walk, err);
	patch_writer_flush(&writer);
	output_end_pager();
	return r < 0 ? r : NEXT_ASK;
}

static struct patch_style plain_style(const struct walk *walk)
{
	struct patch_style style = walk->review->style;

	style.header = style.range = style.removed = style.added = style.escape = style.reset = "";
	return style;
}

static int store_comment(struct walk *walk, const char *comment, struct error *err)
{
	struct review *review = walk->review;
	AUTO(patch_writer) writer = { .style = plain_style(walk) };
	AUTO(buffer) prompt = { 0 };
	size_t len;
	int r;

	writer.style.margin = "> ";
	r = this_piece(walk)->kind == PIECE_HUNK ? 0 : write_patches(&writer, walk, err);
	if (r < 0)
		return r;
	if (this_piece(walk)->kind == PIECE_HUNK)
		patch_write_hunk(&writer, &walk->patches.at[0], this_piece(walk)->hunk);
	for (len = MIN(writer.text.len, QUOTED_MAX); len && writer.text.data[len - 1] != '\n';)
		len--;
	buffer_format(&prompt, "I reviewed your change to %s:\n%.*s%sMy comment: %s",
		      quote(this_choice(walk)->row->path), (int)len, buffer_text(&writer.text),
		      len < writer.text.len ? "> ...\n" : "", comment);
	r = workspace_lock(review->workspace, err);
	if (r < 0)
		return r;
	r = resume_store_prompt(review->changeset.session, prompt.data, err);
	project_unlock(&review->workspace->project);
	review->comments += r >= 0;
	return r;
}

/* The piece is rejected, so that it stays in the session for the agent to work on. */
static int comment(struct walk *walk, struct error *err)
{
	AUTO(buffer) line = { 0 };

	if (!prompt_for_line("Comment for the agent (empty for none)", &line) || !line.len)
		return NEXT_ASK;
	if (store_comment(walk, line.data, err) < 0) {
		say_error(err);
		error_release(err);
		return NEXT_ASK;
	}
	choice_answer(this_choice(walk), walk->piece, REJECTED);
	return advance(walk, err);
}

static int seek_match(struct walk *walk, const regex_t *pattern, struct error *err)
{
	int next;

	while ((next = go_forward(walk, err)) == NEXT_SHOW) {
		AUTO(patch_writer) writer = { .style = plain_style(walk) };

		if (write_piece(&writer, walk, err) < 0)
			return error_result(err);
		if (regexec(pattern, buffer_text(&writer.text), 0, NULL, 0) == 0)
			break;
	}
	return next;
}

static int search(struct walk *walk, const char *expression, struct error *err)
{
	size_t index = walk->index, piece = walk->piece;
	regex_t pattern;
	int next;

	if (!*expression || regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB | REG_NEWLINE)) {
		puts("Type a regular expression after the /.");
		return NEXT_ASK;
	}
	next = seek_match(walk, &pattern, err);
	regfree(&pattern);
	if (next != NEXT_END)
		return next;
	puts("No later change matches.");
	if (open_choice(walk, index, err) < 0)
		return error_result(err);
	walk->piece = piece;
	return NEXT_ASK;
}

static const struct patch *last_patch(const struct walk *walk)
{
	return walk->patches.len ? &walk->patches.at[walk->patches.len - 1] : NULL;
}

/* The user edits the file itself, not a patch that might then not apply. */
static int edit(struct walk *walk, struct error *err)
{
	const struct patch *patch = last_patch(walk);
	const struct replacement *first =
		&patch->diff.replacements.at[this_piece(walk)->hunk.start];
	AUTO(buffer) text = { 0 };
	int r;

	buffer_add(&text, patch->new_text.data, patch->new_text.len);
	r = edit_text(&text, patch->new_name, first->new.start + 1, err);
	if (r < 0)
		return r;
	if (!r || (text.len == patch->new_text.len &&
		   memcmp(text.data, buffer_text(&patch->new_text), text.len) == 0))
		return NEXT_ASK;
	r = choice_rewrite(this_choice(walk), &walk->review->changeset, &walk->patches, &text, err);
	walk->piece = 0;
	if (r < 0 || find_undecided(walk))
		return r;
	return enter_from(walk, walk->index + 1, err);
}

static void offer_keys(const struct walk *walk, struct prompt *prompt)
{
	const struct patch *patch = last_patch(walk);

	prompt_offer(prompt, 'y', "accept it");
	prompt_offer(prompt, 'n', "reject it: it stays in the session");
	if (this_choice(walk)->pieces.len > 1) {
		prompt_offer(prompt, 'a', "accept it, and the rest of this file");
		prompt_offer(prompt, 'd', "reject it, and the rest of this file");
	}
	if (range_length(this_piece(walk)->hunk) > 1)
		prompt_offer(prompt, 's', "split it into smaller hunks");
	if (patch && S_ISREG(patch->new.mode) && patch->diff.replacements.len)
		prompt_offer(prompt, 'e', "edit the session's version of the file");
	if (patch && patch->kind == PATCH_BINARY)
		prompt_offer(prompt, 't', "show it as text");
	if (resume_takes_prompt(walk->review->changeset.session, walk->review->changeset.settings))
		prompt_offer(prompt, 'm', "reject it, with a message for the agent's next turn");
	prompt_offer(prompt, 'j', "go on, and decide later");
	if (walk->piece || walk->index > walk->bounds.start)
		prompt_offer(prompt, 'k', "go back");
	prompt_offer(prompt, '/', "search the later changes: /PATTERN");
	prompt_offer(prompt, 'p', "show it again");
	prompt_offer(prompt, 'v', "view it in the pager");
	prompt_offer(prompt, 'q', "return to the overview, to commit or to quit");
}

static const char *name_of_piece(const struct walk *walk)
{
	static const char *const names[] = {
		[PIECE_RENAME] = "the rename to",
		[PIECE_MODE] = "the new mode of",
		[PIECE_HUNK] = "this hunk of",
	};
	const struct row *row = this_choice(walk)->row;

	if (this_piece(walk)->kind != PIECE_WHOLE)
		return names[this_piece(walk)->kind];
	if (row->letter == 'D')
		return row->class == CHANGE_HELD ? "the HELD deletion of" : "the deletion of";
	if (row->letter == 'A')
		return row->class == CHANGE_HELD ? "the HELD addition of" : "the addition of";
	return row->class == CHANGE_HELD ? "the HELD change to" : "the change to";
}

static char *question(const struct walk *walk)
{
	static const char *const marks[] = { "", " (accepted)", " (rejected)" };
	const struct choice *choice = this_choice(walk);
	struct buffer text = { 0 };

	buffer_format(&text, "(%zu/%zu", walk->index + 1, walk->review->choices.len);
	if (choice->pieces.len > 1)
		buffer_format(&text, ", %zu/%zu", walk->piece + 1, choice->pieces.len);
	buffer_format(&text, ") Accept %s %s%s", name_of_piece(walk), quote(choice->row->path),
		      marks[this_piece(walk)->answer]);
	return text.data;
}

static int obey(struct walk *walk, int key, const char *line, struct error *err)
{
	struct choice *choice = this_choice(walk);
	enum answer answer = key == 'y' || key == 'a' ? ACCEPTED : REJECTED;

	switch (key) {
	case 'y':
	case 'n':
		choice_answer(choice, walk->piece, answer);
		return advance(walk, err);
	case 'a':
	case 'd':
		for (size_t i = walk->piece; i < choice->pieces.len; i++)
			if (i == walk->piece || walk->revisits ||
			    choice->pieces.at[i].answer == UNDECIDED)
				choice_answer(choice, i, answer);
		return enter_from(walk, walk->index + 1, err);
	case 's':
		printf("Split into %zu hunks.\n", range_length(this_piece(walk)->hunk));
		choice_split(choice, walk->piece);
		return NEXT_SHOW;
	case 'e':
		return edit(walk, err);
	case 't':
		choice->as_text = true;
		return open_choice(walk, walk->index, err);
	case 'm':
		return comment(walk, err);
	case 'v':
		return page_piece(walk, err);
	case 'j':
		return go_forward(walk, err);
	case 'k':
		return go_back(walk, err);
	case '/':
		return search(walk, line + 1, err);
	case 'p':
		walk->is_introduced = false;
		return NEXT_SHOW;
	default:
		return NEXT_END;
	}
}

static int ask(struct walk *walk, struct error *err)
{
	AUTO_FREE char *text = question(walk);
	struct choice *choice = this_choice(walk);
	AUTO(prompt) prompt = { 0 };
	int key, next;

	offer_keys(walk, &prompt);
	key = prompt_ask(&prompt, text, err);
	if (key < 0)
		return key;
	next = obey(walk, key, prompt.answer.data, err);
	/* At once, since Ctrl-C may end the review at any question. */
	if (next >= 0 && choice->unsaved && answers_save(walk->review, choice, err) < 0)
		return error_result(err);
	return next;
}

static int walk_through(struct review *review, struct range bounds, bool revisits,
			struct error *err)
{
	AUTO(walk) walk = { .review = review, .bounds = bounds, .revisits = revisits };
	int next = enter_from(&walk, bounds.start, err);

	while (next >= 0 && next != NEXT_END) {
		if (next == NEXT_SHOW && show_piece(&walk, err) < 0)
			return error_result(err);
		next = ask(&walk, err);
	}
	return next < 0 ? next : 0;
}

int review_undecided(struct review *review, struct error *err)
{
	return walk_through(review, (struct range){ 0, review->choices.len }, false, err);
}

int review_one(struct review *review, size_t index, struct error *err)
{
	return walk_through(review, (struct range){ index, index + 1 }, true, err);
}
