/* Showing the connections that a session's gateway has logged. */
#pragma once

#include "session/run/network.h"

#include <stdio.h>

/*
 * After network_release(), says which hosts were denied and how to allow them. `kept` tells
 * whether the session will still exist.
 */
void network_summarize(const struct network *network, const struct session *session, bool kept);

/*
 * Prints the connections that are logged from `*position` on, which starts at 0, and advances it.
 * To follow the log, call it again whenever NET_LOG in the session's directory changes. JSON is
 * an object a line.
 */
int network_show_log(const struct session *session, off_t *position, bool json, FILE *out,
		     struct error *err);
