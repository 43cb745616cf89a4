/*
 * A login that ends in an API key, which the agent keeps in its JSON file: Claude Code's Console
 * login. The key is put into the session's copy for a run of that agent, and taken out afterwards.
 * So no other command finds it there, and no session stays logged in after `session logout`.
 */
#pragma once

#include "session/run/provision.h"

/* Whether sessions share such a key. */
bool login_key_is_shared(const struct store *store, const struct profile *profile);
/* Lends the shared key. Failing that, and if `or_hosts` is set, the host's, which never rotates. */
void login_key_lend(const struct provision *provision, const struct session *session,
		    bool or_hosts);
/* Whether the session's latest run was lent a key. */
bool login_key_is_lent(const struct session *session, const struct profile *profile);
/* Takes the key back. One that is new in this run is shared, and the user is told. */
void login_key_collect(const struct provision *provision, const struct session *session);
