/* What the files that make up a review share. */
#pragma once

#include "cli/review/choice.h"
#include "session/diff/line-count.h"
#include "session/history/history.h"
#include "session/ops/workspace.h"

/* What to do after an answer. NEXT_SHOW is 0, so a plain success shows the result. */
enum next {
	NEXT_SHOW,
	NEXT_ASK,
	NEXT_END,
};

struct review {
	struct workspace *workspace;
	struct strings paths; /* as for changeset_matches(). With any, git commits are left out. */
	struct changeset changeset;
	struct selection selection; /* what a commit would apply */
	struct history history;
	struct report report;
	struct patch_style style;
	LIST(struct choice) choices;
	struct line_count *lines; /* one for each choice */
	size_t comments;	  /* for the agent, in this review */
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

static inline bool is_offered(const struct change *change)
{
	return change->class == CHANGE_ORDINARY || change->class == CHANGE_HELD ||
	       (change->class == CHANGE_IGNORED && !change->ignored_dir);
}

bool accepts_all_ordinary(const struct review *review);
void show_overview(const struct review *review);

/* Stores a choice's answers and the user's edit of it, for the next review of the session. */
int answers_save(const struct review *review, struct choice *choice, struct error *err);
void answers_remove(const struct review *review, const struct choice *choice);
/* Gives new choices the stored answers that are about the very same changes. */
int answers_restore(struct review *review, struct error *err);

/* Asks about each piece that has no answer yet, until the user turns back. */
int review_undecided(struct review *review, struct error *err);
/* Asks about each piece of one choice. */
int review_one(struct review *review, size_t index, struct error *err);

/*
 * Selects what is accepted, and has the user settle its conflicts with the project. Returns 1 if
 * it can then be committed, and 0 if the user turned back.
 */
int review_settle(struct review *review, struct error *err);
