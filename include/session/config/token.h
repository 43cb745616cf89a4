/* The setting 'token': "NAME RULE... [file=PATH | command=COMMAND]". See net/scope.h for a RULE. */
#pragma once

#include "session/util/list.h"

struct token {
	char *name;
	char *file, *command; /* at most one; without either, the value is the host's variable's */
	struct strings rules;
};

struct tokens {
	LIST_OF(struct token);
};

extern const struct value_type token_values; /* struct tokens */

/* The last one of that name, or NULL. */
const struct token *tokens_find(const struct tokens *tokens, const char *name);
