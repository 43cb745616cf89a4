/*
 * Asking a running gateway, through the socket in its session's directory. A request is a packet
 * of text, "servers" or "allow RULE", and the answer is a record.
 */
#pragma once

#include "session/net/rule.h"
#include "session/util/error.h"

/* Replaces the socket that an earlier run left. */
int net_control_listen(int dir);
/* Returns 1 once it has taken effect, or 0 if the session has no gateway. */
int net_control_allow(int dir, const struct rule *rule, struct error *err);
