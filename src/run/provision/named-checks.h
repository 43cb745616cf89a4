/* The checks that named-show.c makes. Those that other files need too are in parts.h. */
#pragma once

#include "run/provision/parts.h"

#include <sys/stat.h>

/* The agent whose state has this real path, or NULL. `below` gets the rest of the path. */
const struct agent *agent_holding(const struct provision *provision, const char *path,
				  const char **below);
/* Whether the session has its own copy of a dotfile there, which the original must not cover. */
bool holds_copy(const struct provision *provision, const char *path);
bool is_binary_program(const char *path);
/* Judges a real path that a setting names, by its place, its name and its content. */
bool may_hold_secret(const struct provision *provision, const char *real);
/* Judges an entry of a directory that is shown whole, by its name and its mode. */
bool entry_may_hold_secret(const char *path, const struct stat *st);
