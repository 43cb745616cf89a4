/* What the user of a review has said about one change, piece by piece. Nothing here prints. */
#pragma once

#include "cli/view/report.h"
#include "session/diff/patch.h"

enum answer {
	UNDECIDED,
	ACCEPTED,
	REJECTED,
};

enum piece_kind {
	PIECE_WHOLE,
	PIECE_RENAME, /* the other pieces of its file stand or fall with it */
	PIECE_MODE,
	PIECE_HUNK,
};

struct piece {
	enum piece_kind kind;
	struct range hunk; /* of the patch's replacements */
	enum answer answer;
};

struct pieces {
	LIST_OF(struct piece);
};

void pieces_release(struct pieces *pieces);
/* Appends the next replacement of `hunk`. The hunk comes apart where the answers differ. */
void pieces_add_replacement(struct pieces *pieces, const struct piece *hunk, size_t replacement,
			    enum answer answer);

struct choice {
	const struct row *row;
	struct change *change;
	struct version original; /* the session's side, in a copy that no agent can write to */
	struct version proposed; /* the same, with the user's edits */
	struct pieces pieces;	 /* a single PIECE_WHOLE until choice_divide() */
	bool edited, as_text;
	bool unsaved; /* see answers_save() */
};

void choice_init(struct choice *choice, const struct row *row);
/* Drops the answers and the edit. */
void choice_reset(struct choice *choice);
void choice_release(struct choice *choice);
size_t choice_count(const struct choice *choice, enum answer answer);
/* Whether a commit would get just what the session has. */
bool choice_is_whole(const struct choice *choice);

/* The patches from the old side to `proposed`. They are the same every time. */
int choice_load(const struct choice *choice, struct patches *patches, struct error *err);
/* Divides a change of text into its pieces. A held one stays whole. */
void choice_divide(struct choice *choice, const struct patches *patches);
/* Makes a piece of each run of changed lines in the hunk at `index`. */
void choice_split(struct choice *choice, size_t index);
void choice_answer(struct choice *choice, size_t index, enum answer answer);
/* Answers all pieces from `index` on that have no answer yet. */
void choice_answer_rest(struct choice *choice, size_t index, enum answer answer);

/* Makes `text` the proposal, and loads `patches` again. Hunks that stay the same keep their
 * answers. */
int choice_rewrite(struct choice *choice, struct changeset *changeset, struct patches *patches,
		   const struct buffer *text, struct error *err);

/* Selects the change if any of it is accepted, and makes just that its new side. */
int choice_apply(const struct choice *choice, struct changeset *changeset,
		 struct selection *selection, struct error *err);
/*
 * After that, and last before the commit. An edit is the user's own change to the project. Were it
 * to reach the merge base, the session's next commit would undo it.
 */
int choice_set_edit_apart(const struct choice *choice, struct changeset *changeset,
			  struct error *err);
