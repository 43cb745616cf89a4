/* What was staged between two states of an index. */
#pragma once

#include "session/git/diff.h"
#include "session/git/index.h"

/* What an index has staged at a path. A file that is only meant to be added counts as none. */
struct blob index_blob(const struct index *index, const char *path);
/* Whether it has the old side of each delta, and no other entry at, above or below their paths. */
bool index_has_old_sides(const struct index *index, const struct deltas *deltas);
/* Passes over conflicts, and over directories that a sparse index has as one entry. */
void index_compare(const struct index *old, const struct index *new, struct deltas *deltas);
