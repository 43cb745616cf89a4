/*
 * The package mirrors that the user's variables and settings name. The project's own files, such
 * as its ".npmrc", have no say here.
 */
#pragma once

#include "session/run/provision.h"

/* Appends the host's variables that name mirrors, as NAME=VALUE and without their logins. */
void mirrors_variables(const struct provision *provision, struct strings *assignments);
/* Appends the URL of each mirror, without its login. */
void mirrors_urls(const struct provision *provision, struct strings *urls);
