/*
 * The real addresses that the agent was given, and for which names. They lead from a connection's
 * destination back to its name. A client may keep an address for longer than its name does, so an
 * answer is forgotten only to make room.
 */
#pragma once

#include "net/gateway/loop.h"

void answers_add(struct gateway_loop *loop, const struct hostname *name, struct address address);
/*
 * Returns the next name that was given this address, the latest first, or NULL after the last.
 * `*position` starts at 0. The name is valid until the next answers_add().
 */
const struct hostname *answers_next(const struct gateway_loop *loop, struct address address,
				    size_t *position);
