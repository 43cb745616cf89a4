/*
 * The file operations of a transaction. Each new entry is first staged under a temporary name in
 * a directory that outlasts the transaction, and then exchanged for the old one by a single rename.
 * Which name holds which inode tells how far that got, so no step needs a record of its own.
 */
#pragma once

#include "session/diff/changes.h"

struct step {
	size_t root;
	char *path;
	size_t anchor;	    /* the length of the directory in `path` that has the temporary name */
	struct version old; /* as the plan saw it */
	struct version new;
	struct version staged;
	bool mode_only;
	/* Where the new content stays, for undo. `new` borrows the path. */
	struct id layer;
	char *source;
};

struct root {
	char *path;
	int dir; /* negative if it is gone */
};

struct steps {
	LIST_OF(struct step); /* of each root in path_compare() order */
	LIST(struct root) roots;
	struct id token; /* in the temporary names */
	bool staged;	 /* every step has its `staged` */
};

void steps_release(struct steps *steps);

/* Adds the edits of a plan. Their new content must be in layers. Makes `root` if need be. */
int steps_add(struct steps *steps, const struct project *project, const char *root,
	      const struct changes *edits, struct error *err);

/* The records "steps", with all that is to be done, and "staged". */
void steps_encode(const struct steps *steps, const struct project *project, struct buffer *out);
void steps_encode_staged(const struct steps *steps, struct buffer *out);
int steps_decode(struct steps *steps, const struct project *project, struct record *record);
int steps_decode_staged(struct steps *steps, struct record *record);
/* Loads what of them is in `dir`, and opens the roots. */
int steps_load(struct steps *steps, const struct project *project, int dir, struct error *err);

/* Stages the new entries, and keeps the old content in the layer `displaced`, named by step. */
int steps_stage(struct steps *steps, int displaced, struct error *err);
/*
 * These two return -ESTALE if someone changed a path since the plan saw it. `session` is the one
 * being committed, for hints, or NULL.
 */
int steps_exchange(const struct steps *steps, const char *session, struct error *err);
int steps_verify(const struct steps *steps, struct error *err);
/* Removes the old entries, once the new ones are there to stay. */
int steps_clean(const struct steps *steps, struct error *err);
/*
 * Puts back whatever was exchanged, and removes what was staged. A path that the user has changed
 * since the exchange stays, and what it replaced is kept beside it and named in `kept`.
 */
int steps_revert(const struct steps *steps, struct strings *kept, struct error *err);

/* Syncs every filesystem that the steps touch, and the one that holds `also`. */
int steps_sync(const struct steps *steps, int also, struct error *err);

/* For the files that implement the above. */
struct step_name {
	char text[48];
};
struct step_name step_temporary(const struct steps *steps, const struct step *step);
struct step_name step_displaced(const struct steps *steps, const struct step *step);
int step_open_anchor(const struct steps *steps, const struct step *step);
ALLOCATOR char *step_full_path(const struct steps *steps, const struct step *step);
bool step_shares_anchor(const struct step *a, const struct step *b);
/* Whether it writes a file or a symlink. */
bool step_has_content(const struct step *step);
/* The error for a `result` of trying to `verb` the step's path. */
int step_fail(const struct steps *steps, const struct step *step, int result, const char *verb,
	      struct error *err);
