/*
 * Passes an agent's bookkeeping (config/bookkeeping.h) from one session to the next. It is kept in
 * the store and never reaches the host: a warning that the user dismissed for a sandbox should
 * still appear outside one. Errors are ignored, since the agent then only asks again.
 */
#pragma once

#include "session/run/provision.h"

#include <jansson.h>

/* Before a run of an agent, writes what earlier runs recorded into the session's settings. */
void answers_give(const struct provision *provision, const struct session *session);
/* After that run, records what it changed. */
void answers_collect(const struct provision *provision, const struct session *session);

/* The JSON object in a file of ours, or a new empty one. */
json_t *object_load(int dir, const char *name);
/* Replaces that file, unless it has this object already. */
int object_save(int dir, const char *name, const json_t *object);

/* Appends the text of a regular file as a stack has it. A missing file is empty. */
int stack_read_file(struct project *project, const struct stack *stack, const char *path,
		    struct buffer *text);
/* Replaces a file at the top of a tree of a session that is not running. Keeps its mode. */
int tree_replace_file(struct project *project, const struct tree *tree, const char *name,
		      const struct buffer *text);
