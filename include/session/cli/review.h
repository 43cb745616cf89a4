/* Going through a session's changes with the user, and committing those that they accept. */
#pragma once

#include "session/cli/context.h"
#include "session/cli/review-choice.h"

/*
 * `session review NAME`. Takes the project lock only for the commit. Returns 0 also when the user
 * accepts nothing or only a part: session_exists() tells whether anything is left.
 */
int review_session(struct context *context, const char *name, struct error *err);

/* The rest is for the files that make up a review. */
struct review {
	struct work work;
	struct report report;
	LIST(struct choice) choices;
};

/* Asks about each piece that has no answer yet, until the user turns back. */
int review_undecided(struct review *review, struct error *err);
/* Asks about each piece of one choice. */
int review_one(struct review *review, size_t index, struct error *err);

/*
 * Selects what is accepted, and has the user settle its conflicts with the project. Returns 1 if
 * it can then be committed, and 0 if the user turned back.
 */
int review_settle(struct review *review, struct error *err);
