/* What the files that make up a review share. */
#pragma once

#include "cli/review/choice.h"
#include "session/history/history.h"

/* What to do after an answer. NEXT_SHOW is 0, so a plain success shows the result. */
enum next {
	NEXT_SHOW,
	NEXT_ASK,
	NEXT_END,
};

struct review {
	struct changeset changeset;
	struct selection selection; /* what a commit would apply */
	struct history history;
	struct report report;
	struct patch_style style;
	LIST(struct choice) choices;
	/* One answer for all worktrees, since git history arrives whole or not at all. */
	enum answer worktrees;
	/* From before the session was read again. The changeset may still point into them. */
	LIST(struct snapshot) outdated;
};

/* The agent's own records, such as its transcripts, are committed without a question. */
static inline bool comes_along(const struct change *change)
{
	return change->class == CHANGE_STATE || change->class == CHANGE_APPEND;
}

/* Asks about each piece that has no answer yet, until the user turns back. */
int review_undecided(struct review *review, struct error *err);
/* Asks about each piece of one choice. */
int review_one(struct review *review, size_t index, struct error *err);

/*
 * Selects what is accepted, and has the user settle its conflicts with the project. Returns 1 if
 * it can then be committed, and 0 if the user turned back.
 */
int review_settle(struct review *review, struct error *err);
