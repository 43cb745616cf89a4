#pragma once

#include "session/merge/changeset.h"

/*
 * What the agent was first asked to do: the first prompt that it added to its history, or else the
 * prompt on its command line, or else the first in a transcript. NULL if none is known. A long one
 * is cut short. The command line is understood only if the settings have `profiles`.
 */
char *session_task(const struct changeset *changeset);
