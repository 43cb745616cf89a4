#pragma once

/*
 * Which changes an operation is about: those that a commit applies, or that a discard takes back.
 * A selection can span several change lists. Those must not grow or be reordered while it is in
 * use.
 */

#include "session/diff/changes.h"

struct selection_flags;

/* All zeroes is a selection of nothing. */
struct selection {
	LIST_OF(struct selection_flags);
};

/* `change` is an item of `changes`. */
void selection_set(struct selection *selection, const struct changes *changes,
		   const struct change *change, bool selected);
/* A NULL selection has every change, but for those that make a FIFO, a socket or a device. */
bool selection_has(const struct selection *selection, const struct change *change);
bool selection_has_any(const struct selection *selection, const struct changes *changes);

/*
 * Selects or deselects directories, so that the selection can be applied on its own. For example,
 * a new file needs its new parent, and a directory cannot go while a file in it stays.
 */
void selection_complete(struct selection *selection, const struct changes *changes);

/* Leaves a selection of nothing. */
void selection_release(struct selection *selection);
