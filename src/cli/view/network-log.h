/* Showing the connections that a session's gateway has logged. */
#pragma once

#include "session/net/log.h"
#include "session/run/network.h"

#include <stdio.h>

/* Adds "example.com:443 (10.0.0.5): a private network". */
void describe_connection(struct buffer *out, const struct log_entry *entry);
/* Whether it is a denial for which we offer `session allow`. */
bool can_be_allowed(const struct log_entry *entry);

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
