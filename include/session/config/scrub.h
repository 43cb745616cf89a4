/*
 * Copies of the user's settings without their secrets, as secret.h defines those. Each function
 * appends a copy that is still valid, and returns whether it withheld anything. Comments go too,
 * since old passwords end up there.
 */
#pragma once

#include "session/config/secret.h"
#include "session/util/list.h"

/* For "KEY = VALUE" and its like: INI, TOML and YAML. A setting is kept or left out whole. */
bool scrub_conf(enum setting_kind kind, const char *text, struct buffer *out);
/* For Maven's settings. Its <servers> go whole, and other elements lose only their text. */
bool scrub_xml(const char *text, struct buffer *out);
/* For a package manager's file, in the syntax that its name tells. */
bool scrub_tool_file(const char *path, const char *text, struct buffer *out);
/* For an agent's settings. Text that is not JSON and may have a secret becomes "{}". */
bool scrub_json(const char *text, struct buffer *out);

/* For sh, bash and zsh. A variable whose value is withheld keeps the one that it has. */
bool scrub_script(const char *text, struct buffer *out);
/* The same, or for fish. Also appends the names of the variables and commands that lost a value. */
bool scrub_shell(const char *text, bool is_fish, struct buffer *out, struct strings *names);
