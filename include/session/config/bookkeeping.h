/*
 * What an agent records for itself in its settings: a dialog's answer, a model, a counter. The same
 * files hold hooks and permissions, so a member is bookkeeping only if the profile lists it under
 * 'remember', and its value is a boolean, an integer or a short name.
 */
#pragma once

#include "session/config/members.h"

/* Appends the names of the files that may have bookkeeping. */
void bookkeeping_files(const struct agent_state *state, struct strings *files);
/* Whether the value could be bookkeeping. */
bool is_plain_value(const json_t *value);
/* A new object with the bookkeeping of one file, as members_find() gives it. */
json_t *bookkeeping_find(const struct agent_state *state, const char *root, const char *file,
			 json_t *document);
/* Whether two texts of a file differ in nothing else. A missing file is an empty text. */
bool is_only_bookkeeping(const struct agent_state *state, const char *root, const char *file,
			 const struct buffer *old, const struct buffer *new);
