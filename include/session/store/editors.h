/*
 * The editors that have a session open. An editor on the host works on a mirror of the session's
 * files, so the session does not count as running. An editor over ssh needs a sandbox.
 */
#pragma once

#include "session/store/session.h"

/* In a session's directory. Each mirror is a directory in it, locked while its editor runs. */
#define SESSION_MIRRORS "mirrors"
/* In a mirror: the record of the layers that it is mounted on. */
#define MIRROR_RECORD "layers"

/* Whether an editor on the host has the session open. */
bool session_is_open(const struct session *session);
/* Whether the editor of this mirror still runs. */
bool mirror_is_in_use(const struct session *session, const char *name);

/* Notes whether the sandbox that is about to start is there only for an editor. Every run does. */
int session_mark_for_editor(const struct session *session, bool for_editor, struct error *err);
/* Both need the project lock. */
bool session_runs_for_editor(const struct session *session);
