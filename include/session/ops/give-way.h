/* An editor that is connected over ssh keeps a sandbox running, and must not block the user by
 * that. */
#pragma once

#include "session/store/session.h"

/*
 * Stops the session if it runs only for such an editor, which then reconnects by itself. The caller
 * holds the project lock, so the session stays stopped.
 */
int editor_give_way(struct session *session, struct error *err);
/* The same, and then session_require_stopped(). */
int give_way_or_refuse(struct session *session, const char *action, struct error *err);
