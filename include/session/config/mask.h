/*
 * Masking the secrets in a command's arguments. Unlike a copy of the user's settings, a log is
 * useless without its unknown values. So this goes by the signs of a secret, and can miss one.
 */
#pragma once

#include "session/util/list.h"

/* A shorter value would be found in too much that is no secret. */
#define LEAST_KNOWN_LENGTH 8
#define MASK "***"

/* The value in "NAME=VALUE" if it should be masked wherever it appears, or else NULL. */
const char *secret_of_variable(const char *variable);

/* Replaces each of the `known` values in the allocated `*text` with MASK. */
void mask_known(char **text, const struct strings *known);

/*
 * Replaces with MASK: the `known` values, private keys, the logins in URLs, words that are shaped
 * like keys, and what is given to a secret's name, as in "--token X", "PASSWORD=X" or
 * "Authorization: Bearer X". An argument may be a whole script for a shell.
 */
void mask_arguments(struct strings *arguments, const struct strings *known);
