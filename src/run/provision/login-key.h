/*
 * A login that ends in an API key, which the agent keeps in its JSON file: Claude Code's Console
 * login. The key is put into the session's copy for a run of that agent, and taken out afterwards.
 * So no other command finds it there, and no session stays logged in after `session logout`.
 */
#pragma once

#include "run/provision/key-files.h"

/* Whether the shared login has a credential file that logs the agent in. */
bool login_has_credential(const struct store *store, const struct profile *profile);
/* Whether sessions share such a key. */
bool login_key_is_shared(const struct store *store, const struct profile *profile);
/*
 * Lends the shared key, or its placeholder. An agent that has no other login or key is lent the
 * host's key, which never rotates.
 */
void login_key_lend(const struct provision *provision, const struct session *session);
/* Appends the key that is lent, if there is one. */
void login_key_find(const struct provision *provision, struct stored_keys *keys);
/* Whether the session's latest run was lent a key. */
bool login_key_is_lent(const struct session *session, const struct profile *profile);
/* Takes the key back. One that is new in this run is shared, and the user is told. */
void login_key_collect(const struct provision *provision, const struct session *session);
