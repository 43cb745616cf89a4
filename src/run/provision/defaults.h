/*
 * Keeps an agent from doing in a session what only pays off outside one. Codex copies 400 MB to
 * start a daemon that would outlive its screen, but nothing outlives a run.
 */
#pragma once

#include "run/provision/parts.h"

/* Gives each agent the profile's defaults, in a system-wide file that the user's settings override.
 */
void agents_add_defaults(const struct visibility *visibility);
/* After a run, removes what the profiles call transient, in case an agent made that all the same.
 */
void agents_remove_transient(const struct provision *provision, const struct session *session);
