/* How the command's agent reaches its model, where the user has chosen another way than the
 * default. */
#pragma once

#include "session/run/provision.h"

/*
 * Completes the command's profile with the variables, hosts and URLs that the user's own settings
 * and command line call for, and records the credentials that they need and a session lacks.
 */
void provider_resolve(struct provision *provision);

/* The port of this machine that a URL names, if the command's agent cannot reach it; or else 0. */
uint16_t closed_local_port(const struct provision *provision, const char *url);
