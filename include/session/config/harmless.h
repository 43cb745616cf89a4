/*
 * What programs write outside a project without anyone asking for it: caches, stores of packages,
 * histories and locks. A session is not kept for these. Whatever is not listed may be work.
 */
#pragma once

#include "session/config/pattern.h"

/* Fills an empty list, for paths relative to the home. */
void harmless_load(struct patterns *list);
/* The same for paths in a git directory. */
void harmless_load_git(struct patterns *list);
