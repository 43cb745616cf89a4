/*
 * Which conversation is a session's own. A session also sees the project's earlier conversations,
 * so an agent's "continue the latest" could pick one of another session.
 */
#pragma once

#include "session/config/profile.h"
#include "session/store/session.h"

/*
 * Sets `id` to the UUID of the transcript that was written last in this session, or leaves it
 * NULL. Nothing else of what the agent wrote gets into a command line.
 */
int conversation_find(const struct session *session, const struct profile *profile, char **id,
		      struct error *err);
