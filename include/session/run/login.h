/*
 * The login that sessions share, one for each profile. A refresh token works only once, so a copy
 * of the host's login would log the host out. A run calls login_lock() before its sandbox is built,
 * and login_finish() after the sandbox has ended.
 */
#pragma once

#include "session/run/provision.h"

/* Where a sandbox has the login's directory. */
#define LOGIN_MOUNT "/run/login"

/* Whether the command is an agent that logs in. The next four functions are only for those. */
bool login_is_wanted(const struct provision *provision);

/* Creates the login's directory if need be, and returns a lock to hold while it is mounted. */
int login_lock(const struct provision *provision, struct error *err);
/* Whether the sandbox of a running session has this login. It has at most one agent's. */
bool login_is_mounted(const struct provision *provision, const struct session *session);
/* Tells the user if the agent will have to log in, or cannot have the login in this sandbox. */
void login_announce(const struct provision *provision, const struct session *session, bool mounted);
/* Keeps the credential, removes all else, and reports a change of account. */
void login_finish(const struct provision *provision, const struct session *session, int lock);

/* Logs sessions out. Returns 1 if there was a login, and 0 if there was none. */
int login_clear(const struct store *store, const struct profile *profile, struct error *err);
