/* The system packages that a session has installed for itself. */
#pragma once

#include "session/store/session.h"

#include <jansson.h>
#include <stdio.h>

/* These print nothing if there are none. The first is a part of the status. */
void packages_print(const struct session *session, FILE *out);
void packages_hint(const struct session *session);

json_t *packages_json(const struct session *session);
