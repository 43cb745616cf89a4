/*
 * The editors that have a session open. An editor on the host works on a mirror of the session's
 * files, so the session does not count as running. An editor over ssh needs a sandbox.
 */
#pragma once

#include "session/store/session.h"

/* In a session's directory. Each mirror is a directory in it. */
#define SESSION_MIRRORS "mirrors"
/*
 * In a mirror: the record of the layers that it is mounted on. It is locked while the editor runs,
 * and the session has every save from before its mtime.
 */
#define MIRROR_RECORD "layers"
/* In a mirror: its upper layer. */
#define MIRROR_FILES "files"

/* Whether an editor on the host has the session open. */
bool session_is_open(const struct session *session);
/* Whether this mirror is left from an "open" that was killed, and its editor has ended too. */
bool mirror_is_abandoned(const struct session *session, const char *name);
/* The files of an abandoned mirror that may never have been copied to the session. */
void mirror_list_late_saves(const struct session *session, const char *name, struct strings *paths);
/* Whether any abandoned mirror has some. */
bool session_has_late_saves(const struct session *session);

/* Notes whether the sandbox that is about to start is there only for an editor. Every run does. */
int session_mark_for_editor(const struct session *session, bool for_editor, struct error *err);
/* Both need the project lock. */
bool session_runs_for_editor(const struct session *session);
