/* Making the sandbox trust the keeper's CA, and the keeper trust the user's. */
#pragma once

#include "session/net/keeper.h"
#include "session/run/provision.h"
#include "session/sandbox/mounts.h"

struct certificates {
	struct trust_files files;
	char *prefix; /* of their paths in the sandbox; NULL until they are open */
};

/* Appends the certificates that the user's own variables and tools' settings name. */
void certificates_find_roots(const struct provision *provision, struct buffer *pem);

/* Mounts files of the session's directory. One over the system's bundle also reaches programs that
 * are started without variables. */
int certificates_add_mounts(const struct session *session, struct mounts *mounts,
			    struct error *err);
bool certificates_are_mounted(const struct session *session);
/* Opens those files. In a sandbox that began without them, a guest gets its own in /tmp. */
int certificates_open(struct certificates *certificates, const struct session *session,
		      struct error *err);
/* Adds what the files lack of `pem`, and names them in `env`. */
int certificates_install(const struct certificates *certificates, const struct provision *provision,
			 const struct buffer *pem, struct strings *env, struct error *err);
void certificates_release(struct certificates *certificates);
void certificates_remove(const struct session *session);
