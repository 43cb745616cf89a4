#pragma once

/*
 * The words of a shell command, a script, or a file of settings in JSON, TOML or YAML.
 *
 * This is no parser for any of those. They agree on quotes, spaces and comments, and that is
 * enough to find the paths in them. Any text has some words, and none is an error.
 */

#include "session/util/list.h"

struct word {
	char *text;	     /* without its quotes */
	bool starts_command; /* it stands where a program's name would */
	char redirection;    /* the '<' or '>' before it, or 0 */
};

struct words {
	LIST_OF(struct word);
};

/* A quoted word may be a whole command, as after "sh -c", so its own words follow it. */
void words_of_script(struct words *words, const char *text);
/* The same, but without the values of keys that are known to hold no command. */
void words_of_settings(struct words *words, const char *text);
/* The same for the values of one key alone. */
void words_of_key(struct words *words, const char *text, const char *key);
void words_release(struct words *words);

/* Appends the PATH of each "@PATH" in an agent's instructions, except in code spans and blocks. */
void imports_of_markdown(struct strings *paths, const char *text);
