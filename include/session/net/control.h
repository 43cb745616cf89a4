/*
 * Asking a running gateway, through the socket in its session's directory. A request is a packet
 * of text, "servers", "allow RULE" or "keep RULE...", and the answer is a record.
 */
#pragma once

#include "session/net/rule.h"
#include "session/util/error.h"

/* Replaces the socket that an earlier run left. */
int net_control_listen(int dir);
/* Returns 1 once it has taken effect, or 0 if the session has no gateway. */
int net_control_allow(int dir, const struct rule *rule, struct error *err);
/* From when this returns, the connections to those servers go to the keeper. */
int net_control_keep(int dir, const struct rules *servers, struct error *err);
