/*
 * Keys that the user wrote into an agent's settings, or that its login holds. A session's copy of
 * such a file has placeholders from the start, so no key is stored with a session. A commit merges
 * the agent's edits into the host's file, which keeps its keys.
 */
#pragma once

#include "run/provision/parts.h"

/* A shorter value is a switch, or a dummy for a local server, and is passed as it is. */
#define KEY_MIN 8

struct stored_key {
	char *file;  /* in the agent's state; NULL for a key of the login */
	char *steps; /* to the member there, or NULL */
	char *name;  /* the variable's, or else the member's */
	char *value, *placeholder;
};

struct stored_keys {
	LIST_OF(struct stored_key);
};

void stored_keys_release(struct stored_keys *keys);
/* Appends one, unless the value is too short to be a key. */
void stored_keys_add(struct stored_keys *keys, const char *file, const char *steps,
		     const char *name, const char *value);
/* Appends those of the shared login of the command's agent. */
void stored_keys_find_login(const struct provision *provision, struct stored_keys *keys);

/* Whether the profiles' keys are kept outside, rather than passed. */
bool keys_stay_outside(const struct settings *settings);
/* Whether the command gets that token. */
bool token_is_available(const struct settings *settings, const struct token *token);

/* Appends the names of the regular files in `dir` that hold those keys. */
void key_files_list(const struct stored_keys *keys, const char *dir, struct strings *names);
/* Puts a layer on a state's stack that has those files, with placeholders. */
int key_files_add_layer(struct project *project, const struct tree *tree,
			const struct stored_keys *keys, struct stack *stack, struct error *err);
/*
 * Covers the files of the command's agent that have a key where this run wants a placeholder, or
 * the reverse: those behind a symlink, those of the login, and those of a session that began with
 * another setting of 'keys'.
 */
void key_files_cover(const struct visibility *visibility, struct project *project);
