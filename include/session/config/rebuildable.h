#pragma once

/*
 * The paths that a tool can make again. The list names what is known to be nobody's work: any
 * other path that git ignores, such as ".env" or "data/", may be someone's only copy.
 *
 * A name alone proves nothing, since a project may keep sources in "build". Believe the answer
 * only for a path that git ignores.
 */

#include "session/config/pattern.h"
#include "session/util/list.h"

enum rebuildable {
	NOT_REBUILDABLE,
	REBUILDABLE_CACHE,    /* made again unasked, as "__pycache__" is */
	REBUILDABLE_PACKAGES, /* made again by an install command */
	REBUILDABLE_OUTPUT,   /* made again by a build */
};

/* Fills an empty list. `packages` has the user's further patterns for package directories. */
void rebuildable_load(struct patterns *list, const struct strings *packages);

/* What the path is, or lies in. The topmost directory that the list knows decides. */
enum rebuildable rebuildable_kind(const struct patterns *list, const char *path, bool is_dir);
