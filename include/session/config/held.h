#pragma once

/*
 * The paths of a project that are held for their names alone.
 *
 * Tools act unasked on files that they find by name, and new tools appear all the time. Nearly all
 * of them choose a name with a leading dot. So a dot-path is held unless it is known to be inert,
 * and a list of known tools only adds the names without a dot, and says what each one does.
 */

#include "session/config/pattern.h"
#include "session/util/list.h"

struct held_names;

struct hold {
	const char *reason; /* a phrase; NULL if the path is not held */
	bool by_default;    /* no list knows it */
};

/* `patterns` are the user's: they hold more, or with a "!" release. Any thread may ask. */
ALLOCATOR struct held_names *held_names_new(const struct strings *patterns);
/* Accepts NULL. */
void held_names_free(struct held_names *names);
/* Holds what a pattern from the top of the project matches. */
void held_names_add(struct held_names *names, const char *pattern, const char *static_reason);

struct hold held_by_name(const struct held_names *names, const char *path, bool is_dir);
/* Whether the user's patterns release it, whatever holds it. */
bool held_is_released(const struct held_names *names, const char *path, bool is_dir);
/* Whether the host runs the commands in such a file unasked, so that what they name is held too. */
bool held_runs_commands(const struct held_names *names, const char *path);
/* A quick filter for held_runs_commands(): if this is false for a path, so is that. */
bool may_hold_commands(const char *path);
