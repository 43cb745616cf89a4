/*
 * Settings that an agent adds to its JSON file, as `claude mcp add` does. A session has only a
 * filtered copy of that file, so no commit can apply it. The additions are therefore written to a
 * file of their own in the agent's state, which is reviewed and held like its other settings.
 */
#pragma once

#include "session/run/provision.h"

#include <jansson.h>

/* Notes what a session's copy starts with. */
void additions_begin(const struct session *session, const struct profile *profile, json_t *copy);
/* After a run, saves what is new or changed in the copy, and says so. */
void additions_collect(const struct provision *provision, const struct session *session,
		       const struct profile *profile);
