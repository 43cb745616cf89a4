/*
 * A session as a host for ssh, so that an editor can run its server in the sandbox. The host's
 * ProxyCommand starts sshd there for one connection, so nothing listens. The keys and the client's
 * settings lie in the session's directory, and end with the session.
 */
#pragma once

#include "session/ops/workspace.h"

struct ssh_host {
	char *name;
	char *include; /* the line of ssh_config(5) that makes every session's host known */
};

/* Makes the keys if need be, and writes the host's settings. */
int ssh_offer(struct ssh_host *host, struct workspace *workspace, const char *name,
	      struct error *err);
void ssh_host_release(struct ssh_host *host);
/* Whether ssh, with the user's settings, would reach the session under that name. */
bool ssh_knows(const struct ssh_host *host);

/* Serves a connection on the standard streams, and returns sshd's status. */
int ssh_serve(struct workspace *workspace, const char *name, struct error *err);
