/* Making the sandbox trust the keeper's CA, and the keeper trust the user's. */
#pragma once

#include "session/run/provision.h"
#include "session/sandbox/mounts.h"

/* Appends the certificates that the user's own variables and tools' settings name. */
void certificates_find_roots(const struct provision *provision, struct buffer *pem);

/* Mounts files of the session's directory. One over the system's bundle also reaches programs that
 * are started without variables. */
int certificates_add_mounts(const struct session *session, struct mounts *mounts,
			    struct error *err);
bool certificates_are_mounted(const struct session *session);
/*
 * Adds `pem` to those files, and names them in `env`. In a sandbox that began without them, a guest
 * gets files of its own in /tmp.
 */
int certificates_install(const struct provision *provision, const struct session *session,
			 const struct buffer *pem, struct strings *env, struct error *err);
void certificates_remove(const struct session *session);
